package playbook

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/localpath"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/fqcn"
	"github.com/drover-run/drover/runtime/internal/load/source"
)

// An absence is a cause that [errors.Is] takes for [fs.ErrNotExist].
type absence struct{ error }

func (absence) Is(target error) bool { return target == fs.ErrNotExist }

func absent(pos problem.Pos, format string, args ...any) *problem.Problem {
	return &problem.Problem{Pos: pos, Cause: absence{fmt.Errorf(format, args...)}}
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func relative(dir, path string) string {
	if rel, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return path
}

// Path returns the absolute path of a name that the user typed.
func Path(name string) string { return under(".", name) }

// under returns the absolute path of name, taken as relative to dir. As in Ansible, a
// ".." takes off the name before it. If that finds nothing, it follows a link there.
func under(dir, name string) string {
	if name = localpath.ExpandUser(name); !filepath.IsAbs(name) {
		name = dir + "/" + name
	}
	path, err := localpath.Abs(name)
	if err != nil {
		return name
	}
	if !strings.Contains(name, "..") && !strings.Contains(name, "$") || exists(path) {
		return path
	}
	for _, other := range []string{filepath.Clean(localpath.ExpandVars(path)), resolved(name)} {
		if other != "" && exists(other) {
			return other
		}
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// resolved returns an absolute path without links, or "" if nothing is there.
func resolved(path string) string {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return ""
	}
	path, _ = localpath.Abs(path)
	return path
}

// roleUnder returns the folder of a role by its own path, whatever links lead there, or "".
func roleUnder(dir, name string) string {
	if name = localpath.Expand(name); !filepath.IsAbs(name) {
		name = dir + "/" + name
	}
	// A ".." may come after a folder that does not exist, such as roles.
	if path := cmp.Or(resolved(name), resolved(filepath.Clean(name))); isDir(path) {
		return path
	}
	return ""
}

func entryNames(dirs ...string) []string {
	var names []string
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir) // only for a suggestion
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
	}
	return names
}

func unique(dirs []string) []string {
	var kept []string
	for _, dir := range dirs {
		if !slices.Contains(kept, dir) {
			kept = append(kept, dir)
		}
	}
	return kept
}

// ansibleChoices returns the paths that Ansible tries first for a task file, and in its
// order. That is often not beside the file that asks, which shows when two files match.
func ansibleChoices(name string, imported bool, at place) []string {
	if at.role == nil && at.via == "" {
		return nil
	}
	project, current := at.play.Dir, "."
	if info, err := os.Stat(current); err != nil || info.Mode()&0o002 != 0 {
		current = project // anyone could have put tasks there
	}
	if at.role == nil {
		return []string{under(under(project, at.via), name), under(under(current, at.via), name), under(project, name)}
	}
	kind := at.roleFolders()[0]
	via, below := under(filepath.Join(at.role.Path, kind), at.via), filepath.Join(kind, name)
	near := []string{under(via, below), under(current, below), under(via, name)}
	far := []string{under(project, below), under(project, name)}
	if imported && at.via != "" {
		return append(near, far...)
	}
	var own []string
	for _, folder := range at.roleFolders() {
		own = append(own, under(filepath.Join(at.role.Path, folder), name))
	}
	return slices.Concat(own, []string{under(current, below), under(at.role.Path, name)}, far, near)
}

// roleFolders are those of a role that hold what is being loaded.
func (at place) roleFolders() []string {
	if at.handlers {
		return []string{"handlers", "tasks"}
	}
	return []string{"tasks"}
}

// findTasks follows Ansible for YAML. Failing that, it looks beside the file that asks
// and those that imported it, then in the role, then beside the playbook.
func findTasks(name string, from problem.Pos, imported bool, at place) (string, error) {
	if !filepath.IsAbs(name) && !source.IsTOML(from.File) {
		for _, path := range ansibleChoices(name, imported, at) {
			if isFile(path) {
				return path, nil
			}
		}
	}
	var dirs []string
	if filepath.IsAbs(from.File) {
		if path := under(filepath.Dir(from.File), name); isFile(path) {
			return path, nil
		}
		dirs = append(dirs, filepath.Dir(from.File))
	}
	for _, file := range slices.Backward(at.files) {
		if dir := filepath.Dir(file); at.role == nil || strings.HasPrefix(dir, at.role.Path+string(filepath.Separator)) {
			dirs = append(dirs, dir) // a role does not see the files of whoever uses it
		}
	}
	base := at.play.Dir
	if at.role != nil {
		base = at.role.Path
		for _, folder := range at.roleFolders() {
			dirs = append(dirs, filepath.Join(base, folder))
		}
		dirs = append(dirs, base, filepath.Join(at.play.Dir, "tasks"))
	}
	dirs = append(dirs, at.play.Dir)
	// Which includes led here is known only to the run. Their folders are most
	// likely the ones between.
	for dir := dirs[0]; strings.HasPrefix(dir, base+string(filepath.Separator)); dir = filepath.Dir(dir) {
		dirs = append(dirs, dir)
	}
	dirs = unique(dirs)
	for _, dir := range dirs {
		if path := under(dir, name); isFile(path) {
			return path, nil
		}
	}
	beside := entryNames(filepath.Dir(under(dirs[0], name)))
	return "", absent(from, "there is no task file %q in %s", name, strings.Join(dirs, ", ")).
		Fix("create it, or correct its name").Suggest(filepath.Base(name), slices.Values(beside))
}

// collectionOf returns the name of the collection that path is part of, or "".
func collectionOf(path string) string {
	parts := strings.Split(filepath.ToSlash(path), "/")
	for i := len(parts) - 4; i >= 0; i-- {
		if parts[i] == "ansible_collections" {
			return parts[i+1] + "." + parts[i+2]
		}
	}
	return ""
}

func notInstalled(pos problem.Pos, kind, name, collection string) *problem.Problem {
	p := absent(pos, "the %s %s needs the collection %s, which is not installed", kind, name, collection)
	if strings.HasPrefix(kind, "action") { // to Ansible, a task that cannot be parsed
		p.Cause = errors.New(p.Cause.Error())
	}
	return p.Fix(`add %s to requirements.yml, and run "drover install"`, collection)
}

func (b *builder) findPlaybook(name, dir string) (path, collection string, err error) {
	path = under(dir, name)
	switch info, err := os.Stat(path); {
	case err == nil && info.IsDir():
		return "", "", problem.New("%s is a folder, not a playbook", name).Fix("name a .yml or .toml file in it")
	case err == nil:
		return path, collectionOf(path), nil
	}
	missing := absent(problem.Pos{}, "there is no playbook %s", name).Fix("check its path, which starts from %s", under(dir, "."))
	collection, rest, ok := fqcn.Split(name)
	if !ok || slices.Contains(source.Extensions, "."+rest) {
		return "", "", missing.Suggest(filepath.Base(name), slices.Values(entryNames(filepath.Dir(path))))
	}
	root := b.Installed.Collection(collection)
	if root == "" {
		return "", "", notInstalled(problem.Pos{}, "playbook", name, collection)
	}
	endings := source.Extensions
	if ext := filepath.Ext(rest); slices.Contains(endings, ext) {
		rest, endings = strings.TrimSuffix(rest, ext), []string{ext}
	}
	for _, ext := range endings {
		if path := filepath.Join(root, "playbooks", strings.ReplaceAll(rest, ".", "/")+ext); isFile(path) {
			return path, collection, nil
		}
	}
	return "", "", missing.Fix("see which are in %s", filepath.Join(root, "playbooks"))
}

// findRole returns a role with only its names and its path.
func (b *builder) findRole(name string, pos problem.Pos, at place) (*Role, error) {
	candidates := []string{name}
	if _, _, full := fqcn.Split(name); !full {
		candidates = nil
		for _, collection := range at.collections {
			candidates = append(candidates, collection+"."+name)
		}
	}
	for _, candidate := range candidates {
		collection, rest, ok := fqcn.Split(candidate)
		if !ok {
			continue
		}
		if root := b.Installed.Collection(collection); root != "" {
			if path := filepath.Join(root, "roles", strings.ReplaceAll(rest, ".", "/")); isDir(path) {
				return &Role{Name: candidate, Collection: collection, Path: path}, nil
			}
		}
	}

	dirs := slices.Concat([]string{filepath.Join(at.play.Dir, "roles")}, b.Settings.RolesPath)
	if at.role != nil {
		dirs = append(dirs, filepath.Dir(at.role.Path))
	}
	dirs = unique(append(dirs, at.play.Dir))
	short, _ := fqcn.CutLegacy(name)
	for i, dir := range dirs {
		if path := roleUnder(dir, short); path != "" && !b.Settings.Supersedes(filepath.Join(dir, short)) {
			if i == 0 && b.Settings.PinsRole(short) {
				b.warn(problem.At(problem.Pos{File: path}, "this role is used in place of the %s that drover.lock pins", short).
					Fix("remove it, or take that one out of the requirements").Error())
			}
			return &Role{Name: short, Path: path}, nil
		}
	}
	if path := roleUnder(".", name); path != "" {
		return &Role{Name: filepath.Base(name), Path: path}, nil
	}
	return nil, b.missingRole(name, pos, at, dirs)
}

func (b *builder) missingRole(name string, pos problem.Pos, at place, dirs []string) error {
	if collection, rest, ok := fqcn.Split(name); ok {
		root := b.Installed.Collection(collection)
		if root == "" {
			return notInstalled(pos, "role", name, collection)
		}
		return absent(pos, "the collection %s, in %s, has no role %s", collection, root, rest).
			Fix("upgrade it: drover install --update %s", collection).
			Suggest(rest, slices.Values(entryNames(filepath.Join(root, "roles"))))
	}
	p := absent(pos, "there is no role %q in %s", name, strings.Join(dirs, ", "))
	if near := problem.Nearest(name, slices.Values(entryNames(dirs[:len(dirs)-1]...))); near != "" {
		return p.Fix(`did you mean %q? If not, add %s to requirements.yml, and run "drover install"`, near, name)
	}
	for _, collection := range at.collections {
		if !strings.HasPrefix(collection, "ansible.") && b.Installed.Collection(collection) == "" {
			return p.Fix(`if it is part of %s, add that to requirements.yml, and run "drover install"`, collection)
		}
	}
	return p.Fix(`add %s to requirements.yml, and run "drover install"`, name)
}

// roleFile returns the file of a role's folder that stands for from, or else for
// main. Only main may be absent, which gives "".
func roleFile(role, folder, from string) (string, error) {
	stem := filepath.Join(role, folder, cmp.Or(from, "main"))
	if !filepath.IsLocal(relative(role, stem)) {
		return "", problem.New("%s is outside the role %s", from, role).Fix("name a file in its %s folder", folder)
	}
	if from != "" && isFile(stem) {
		return stem, nil
	}
	var found []string
	for _, ext := range extend(source.Extensions, "") {
		if isFile(stem + ext) {
			found = append(found, stem+ext)
		}
	}
	switch {
	case len(found) > 1 && slices.Contains(found, stem+".toml"):
		return "", problem.New("both %s and %s exist", found[0], found[1]).Fix("keep one of them")
	case len(found) > 0:
		return found[0], nil
	case from == "":
		return "", nil
	}
	return "", missingRoleFile(role, folder, from)
}

// A dispensable is the absence of a file that was asked for by name, where the role
// runs all the same: the name is main, or the role has no such folder at all.
type dispensable struct{ error }

func missingRoleFile(role, folder, from string) error {
	var stems []string
	for _, name := range entryNames(filepath.Join(role, folder)) {
		stems = append(stems, name, strings.TrimSuffix(name, filepath.Ext(name)))
	}
	p := problem.New("the role in %s has no %s/%s", role, folder, from)
	if !isDir(filepath.Join(role, folder)) || from == "main" && folder != "tasks" {
		p.Cause = dispensable{p.Cause}
	}
	return p.Fix("create it, or correct %s_from", folder).Suggest(from, slices.Values(stems))
}
