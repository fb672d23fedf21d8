package install

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/internal/vault"
	"github.com/drover-run/drover/runtime/internal/load/source"
)

// usualFiles are where projects keep their requirements.
var usualFiles = []string{
	"requirements.yml", "requirements.yaml",
	"roles/requirements.yml", "roles/requirements.yaml", "collections/requirements.yml", "collections/requirements.yaml",
}

func existing(dir string, names ...string) (found []string) {
	for _, name := range names {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			found = append(found, name)
		}
	}
	return found
}

// readYAML takes no value for a number: the tag 1.10 is not 1.1, and the commit 0123456 is not octal.
func readYAML(path string) (*source.Node, error) {
	reader := source.NewReader(nil, &vault.Keyring{}, func(string) {})
	reader.AsText = true
	return reader.File(path)
}

// text gives the first of a map's keys that has a value, as text.
func text(n *source.Node, keys ...string) string {
	for _, key := range keys {
		if f := n.Field(key); !f.Null() {
			return strings.TrimSpace(value.Str(f.Scalar))
		}
	}
	return ""
}

// A reading gathers the requirements in some files, and every fault in them.
type reading struct {
	dir      string // where paths start
	found    []requirement
	faults   []error
	included map[string]bool
}

func (r *reading) add(pos problem.Pos, found requirement, err error) {
	if found.pos = pos; err != nil {
		r.faults = append(r.faults, problem.Locate(pos, err))
	} else {
		r.found = append(r.found, found)
	}
}

// readRequirements reads files that list roles, or have the keys roles and collections.
func readRequirements(dir string, files []string) ([]requirement, error) {
	r := &reading{dir: dir, included: map[string]bool{}}
	for _, file := range files {
		r.file(file)
	}
	return r.found, errors.Join(r.faults...)
}

func (r *reading) file(name string) {
	path := onDisk(name, r.dir)
	if r.included[path] {
		return
	}
	r.included[path] = true
	n, err := readYAML(path)
	switch {
	case err != nil:
		r.faults = append(r.faults, err)
	case n.Null() || n.Kind != source.Map:
		r.each(n, r.role)
	default:
		for _, f := range n.Fields {
			read, ok := map[string]func(*source.Node){"roles": r.role, "collections": r.collection}[f.Name()]
			if ok {
				r.each(f.Node, read)
			} else {
				r.faults = append(r.faults, problem.At(f.Pos, "a file of requirements has no key %q", f.Name()).Fix("use roles and collections"))
			}
		}
	}
}

func (r *reading) each(list *source.Node, read func(*source.Node)) {
	if list.Null() {
		return
	}
	if list.Kind != source.List {
		r.faults = append(r.faults, problem.At(list.Pos, "requirements are a list, not %s", list.Describe()).Fix(`begin each with "- name:"`))
	}
	for _, item := range list.Items {
		read(item)
	}
}

func roleEntry(n *source.Node) entry {
	if line, ok := n.Text(); ok {
		return roleLine(line)
	}
	return entry{name: text(n, "role", "name"), source: text(n, "src"), version: text(n, "version"), kind: text(n, "scm")}
}

func (r *reading) role(n *source.Node) {
	if file := text(n, "include"); file != "" {
		r.file(file)
		return
	}
	found, err := roleEntry(n).role(r.dir)
	r.add(n.Pos, found, err)
}

func (r *reading) collection(n *source.Node) {
	line, _ := n.Text()
	found, err := entry{name: cmp.Or(line, text(n, "name")), source: text(n, "source"), version: text(n, "version"), kind: text(n, "type")}.collection(r.dir)
	if !n.Field("signatures").Null() {
		err = problem.New("drover does not check a collection's signatures").Fix("remove them and rely on the hash in drover.lock, or install it with ansible-galaxy")
	}
	r.add(n.Pos, found, err)
}

// roleDependencies reads what the role in dir needs from elsewhere.
func roleDependencies(dir string) ([]requirement, error) {
	r := &reading{dir: dir}
	for _, name := range existing(dir, "meta/main.yml", "meta/main.yaml", "meta/requirements.yml", "meta/requirements.yaml") {
		n, err := readYAML(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		if !n.Null() && n.Kind == source.Map {
			n = cmp.Or(n.Field("dependencies"), n.Field("roles"))
		}
		r.each(n, func(n *source.Node) {
			if e := roleEntry(n); e.isForeign() {
				found, err := e.role(dir)
				r.add(n.Pos, found, err)
			}
		})
	}
	return r.found, errors.Join(r.faults...)
}

// isForeign is false of a dependency on one of the project's own roles, or on one in a collection.
func (e entry) isForeign() bool {
	from := cmp.Or(e.source, e.name)
	return e.kind != "" || strings.Contains(from, ":") || strings.Count(from, ".") == 1 && !strings.ContainsAny(from, "/{")
}

// manifests are the files that make a folder a collection: a built one, or its source.
var manifests = []string{"MANIFEST.json", "galaxy.yml", "galaxy.yaml"}

// A manifest is what a collection says of itself.
type manifest struct {
	name, version string
	dependencies  map[string]string
	ignored       []string // patterns of the files that are no part of it
}

func readManifest(dir string) (m manifest, err error) {
	found := existing(dir, manifests...)
	if len(found) == 0 {
		return m, problem.New("it has neither MANIFEST.json nor galaxy.yml").Fix("check that it is a collection")
	}
	n, err := readYAML(filepath.Join(dir, found[0]))
	if err != nil {
		return m, err
	}
	n = cmp.Or(n.Field("collection_info"), n)
	m = manifest{name: text(n, "namespace") + "." + text(n, "name"), version: text(n, "version"), dependencies: map[string]string{}}
	if !collectionName.MatchString(m.name) {
		return m, problem.New("its %s gives it the name %q", found[0], m.name).Fix("give it a namespace and a name of letters, digits and _")
	}
	if needs := n.Field("dependencies"); needs != nil {
		for name := range needs.Names() {
			m.dependencies[name] = text(needs, name)
		}
	}
	if ignored := n.Field("build_ignore"); ignored != nil {
		for _, pattern := range ignored.Items {
			m.ignored = append(m.ignored, value.Str(pattern.Scalar))
		}
	}
	return m, nil
}

// collectionDependencies makes requirements of a collection's dependencies, in order of name.
func collectionDependencies(ranges map[string]string) (all []requirement, err error) {
	for _, name := range slices.Sorted(maps.Keys(ranges)) {
		r, err := entry{name: name, version: ranges[name]}.collection("")
		if err != nil {
			return nil, err
		}
		all = append(all, r)
	}
	return all, nil
}
