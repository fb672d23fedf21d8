package lookup

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/localpath"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/pyregexp"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
)

// FolderVariable is bound to [Folder] of the task's action while a with_* loop is
// evaluated. No template can spell its name. Only then does first_found look in
// that folder and pass over undefined names.
const FolderVariable = "lookup folder"

// Folder returns where with_first_found looks on behalf of an action.
func Folder(action string) string {
	switch {
	case strings.Contains(action, "template"):
		return "templates"
	case strings.Contains(action, "var"):
		return "vars"
	}
	return "files"
}

// Find looks for name under each of searchPath: in its subfolder folder, such as
// "files", and then in itself. It keeps a trailing slash. If it finds nothing, the
// error lists the places and is [fs.ErrNotExist].
func Find(searchPath []string, folder, name string) (string, error) {
	if name == "" {
		return "", problem.New("the file's name is empty")
	}
	tried := candidates(searchPath, folder, name)
	if i := slices.IndexFunc(tried, exists); i >= 0 {
		return tried[i], nil
	}
	return "", &problem.Problem{Cause: notFound(name), Remedy: "put it on the controller, at one of:\n    " + strings.Join(tried, "\n    ")}
}

type notFound string

func (name notFound) Error() string   { return "Could not find or access '" + string(name) + "'" }
func (notFound) Is(target error) bool { return target == fs.ErrNotExist }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// candidates joins without cleaning, so that ".." follows links as the system does.
// As in Ansible, an absolute name is cleaned first, and may hold $NAME.
func candidates(searchPath []string, folder, name string) (paths []string) {
	if name = localpath.ExpandUser(name); filepath.IsAbs(name) {
		return slices.Compact([]string{tidy(localpath.ExpandVars(name)), name})
	}
	for _, dir := range searchPath {
		dir = strings.TrimSuffix(dir, "/") + "/"
		if folder != "" && !strings.HasPrefix(name, folder+"/") {
			paths = append(paths, dir+folder+"/"+name)
		}
		paths = append(paths, dir+name)
	}
	return paths
}

// tidy cleans a path, and keeps an ending that says "what is inside".
func tidy(path string) string {
	clean := filepath.Clean(path)
	for _, ending := range []string{"/", "/."} {
		if strings.HasSuffix(path, ending) {
			return strings.TrimSuffix(clean, "/") + ending
		}
	}
	return clean
}

func (c *call) playbookDir() string {
	if dir, ok := c.variable("playbook_dir").(string); ok {
		return dir
	}
	dir, err := localpath.Current()
	c.fail(err)
	return dir
}

func (c *call) givenPath() (dirs []string) {
	given, _ := value.List(c.variable("ansible_search_path"))
	for _, dir := range given {
		dirs = append(dirs, value.Str(dir))
	}
	if base := c.playbookDir(); !slices.Contains(dirs, base) {
		dirs = append(dirs, base)
	}
	return dirs
}

func (c *call) searchPath() []string {
	if _, inRole := c.Scope.Lookup("role_path"); inRole {
		return InRole(c.givenPath())
	}
	return c.givenPath()
}

// InRole widens a search path for a lookup in a role. Unlike an action, one that stands
// in a folder directly below tasks looks in tasks first.
func InRole(searchPath []string) (dirs []string) {
	for _, dir := range searchPath {
		if parent := filepath.Dir(dir); filepath.Base(parent) == "tasks" {
			dirs = append(dirs, parent)
		}
		dirs = append(dirs, dir)
	}
	return dirs
}

// fileglob gives the files that match in the first folder where any does. Only
// the last part of a term is a pattern.
func fileglob(c *call) ([]any, error) {
	return c.each(func(term string) ([]any, error) {
		dir, glob := filepath.Split(term)
		re, err := pyregexp.Compile(pyregexp.FromGlob(glob), 0)
		if err != nil {
			return nil, err
		}
		dirs := c.searchPath()
		if dir == "" {
			dirs = c.givenPath()
		}
		for _, folder := range candidates(dirs, "files", dir) {
			if c.depend(folder, glob); !exists(folder) {
				continue
			}
			if found, err := matchingFiles(folder, glob, re); len(found) > 0 || err != nil || dir != "" {
				return found, err
			}
		}
		return nil, nil
	})
}

func matchingFiles(folder, glob string, re *pyregexp.Regexp) (found []any, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if m, err := re.Match(entry.Name()); err != nil {
			return nil, err
		} else if m == nil || entry.Name()[0] == '.' && glob[0] != '.' {
			continue
		}
		if info, err := os.Stat(folder + entry.Name()); err == nil && info.Mode().IsRegular() {
			found = append(found, folder+entry.Name())
		}
	}
	return found, err
}

func firstFound(c *call) ([]any, error) {
	bound, inLoop := c.Scope.Lookup(FolderVariable)
	folder, _ := bound.(string)
	s := search{call: c, lenient: inLoop}
	s.choose(value.DictOf("files", c.option("files"), "paths", c.option("paths"), "skip", c.option("skip")))
	if len(c.Rest) == 0 {
		s.add(s.files)
	}
	for _, term := range c.Rest {
		s.term(term)
	}
	for _, name := range s.names {
		if path, err := Find(c.searchPath(), folder, name); err == nil {
			return []any{cleanIfSame(path)}, nil
		}
	}
	if c.flag("skip") {
		return nil, nil
	}
	return nil, problem.New("No file was found when using first_found.").Fix("add one of %s, or set skip: true", strings.Join(s.names, ", "))
}

// cleanIfSame cleans a path, unless a link would make that another file.
func cleanIfSame(path string) string {
	clean := filepath.Clean(path)
	if clean == path {
		return path
	}
	before, _ := os.Stat(path)
	if after, err := os.Stat(clean); err == nil && os.SameFile(before, after) {
		return clean
	}
	return path
}

// A search gathers the names that first_found's terms stand for.
type search struct {
	*call
	lenient      bool // an undefined name is passed over
	files, paths []string
	names        []string
	depth        int // of the lists that are open
}

// open evaluates the top of v, and reports whether it is defined.
func (s *search) open(v any) (any, bool) {
	v, err := s.Shallow(v)
	if s.depth > value.MaxDepth {
		err = value.ErrTooDeep
	}
	if u, ok := v.(lang.Undefined); ok {
		err = u
	}
	if err != nil && (!s.lenient || !lang.IsUndefined(err)) {
		s.fail(err)
	}
	return v, err == nil
}

func (s *search) term(term any) {
	term, ok := s.open(term)
	if !ok {
		return
	}
	switch term := term.(type) {
	case string:
		s.add(split(term, ",;"))
	case value.Dict:
		s.choose(term)
		s.add(s.files)
	default:
		terms, ok := value.List(term)
		if !ok {
			s.fail(problem.New("a term must be text, a dict or a list, not %s", value.TypeName(term)))
		}
		s.depth++
		for _, inner := range terms {
			s.term(inner)
		}
		s.depth--
	}
}

// choose replaces all the options, for this term and the later ones.
func (s *search) choose(options value.Dict) {
	s.set("skip", false)
	for name, v := range options.All() {
		if v, ok := s.open(v); ok {
			s.set(value.Str(name), v)
		}
	}
	s.files, s.paths = s.texts(options.At("files"), ",;"), s.texts(options.At("paths"), ",;:")
}

func (s *search) texts(v any, separators string) (texts []string) {
	v, ok := s.open(v)
	if !ok || v == nil {
		return nil
	}
	inner, isList := value.List(v)
	if !isList {
		return split(value.Str(v), separators)
	}
	s.depth++
	for _, item := range inner {
		texts = append(texts, s.texts(item, separators)...)
	}
	s.depth--
	return texts
}

func split(text, separators string) []string {
	parts := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	return parts
}

func (s *search) add(files []string) {
	if len(s.paths) == 0 {
		s.names = append(s.names, files...)
	}
	for _, dir := range s.paths {
		for _, name := range files {
			if !filepath.IsAbs(name) {
				name = strings.TrimSuffix(dir, "/") + "/" + name
			}
			s.names = append(s.names, name)
		}
	}
}
