package parcel

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/config"
)

const (
	roleScheme       = "role"
	collectionScheme = "collection"
)

// Shelves are the folders in which roles and collections are installed, in the order of search.
type Shelves struct {
	Roles, Collections []string

	superseded func(role string) bool // nil if no role is
}

// ShelvesOf returns those of the settings, with the ones beside the playbooks in dirs.
func ShelvesOf(s *config.Settings, dirs ...string) (shelves Shelves) {
	for _, dir := range dirs {
		shelves.Roles = append(shelves.Roles, filepath.Join(dir, "roles"))
		shelves.Collections = append(shelves.Collections, filepath.Join(dir, "collections"))
	}
	return Shelves{append(shelves.Roles, s.RolesPath...), s.CollectionFolders(shelves.Collections), s.Supersedes}
}

// A carrier is a role or a collection.
type carrier struct {
	name string // such as role:nginx or collection:acme.web
	dir  string
}

// carriers leaves out those that an earlier one of the same name hides.
func (s Shelves) carriers() (all []carrier) {
	add := func(scheme, shelf, pattern string) {
		for _, found := range glob(shelf, pattern) {
			c := carrier{scheme + ":" + strings.ReplaceAll(found, "/", "."), filepath.Join(shelf, found)}
			if scheme == roleScheme && s.superseded != nil && s.superseded(c.dir) {
				continue
			}
			if !slices.ContainsFunc(all, func(other carrier) bool { return other.name == c.name }) {
				all = append(all, c)
			}
		}
	}
	for _, shelf := range s.Roles {
		add(roleScheme, shelf, "*")
	}
	for _, shelf := range s.Collections {
		if filepath.Base(shelf) != "ansible_collections" {
			shelf = filepath.Join(shelf, "ansible_collections")
		}
		add(collectionScheme, shelf, "*/*")
	}
	return all
}

func glob(dir, pattern string) []string {
	found, _ := fs.Glob(os.DirFS(dir), pattern) // it fails only for a bad pattern
	return found
}

// modulesIn returns the modules of a role or a collection, from its folder.
func modulesIn(dir string) (files []string) {
	for _, folder := range []string{"plugins", "plugins/*", "roles/*/plugins"} {
		for _, f := range formats {
			files = append(files, glob(dir, folder+"/*"+f.suffix)...)
		}
	}
	return files
}

func (s Shelves) find(name string) (carrier, error) {
	var names []string
	for _, c := range s.carriers() {
		if c.name == name {
			return c, nil
		}
		names = append(names, c.name)
	}
	return carrier{}, problem.New("%s is not installed", name).Fix("install it, or check roles_path and collections_path").Suggest(name, slices.Values(names))
}

// Expand returns the sources of the modules that a role or a collection carries. It is named
// by its folder, as role:NAME or as collection:NAME. For any other source Expand returns nil.
func (s Shelves) Expand(source string) (sources []string, err error) {
	c := carrier{strings.TrimSuffix(source, "/"), source}
	if kind := scheme(source); (kind == roleScheme || kind == collectionScheme) && !strings.Contains(source, "/") {
		if c, err = s.find(source); err != nil {
			return nil, err
		}
	} else if info, err := os.Stat(source); err != nil || !info.IsDir() {
		return nil, nil
	}
	for _, file := range modulesIn(c.dir) {
		sources = append(sources, c.name+"/"+file)
	}
	if sources == nil {
		return nil, problem.New("%s has no module in its plugins folder", source).Fix("name a .wasm or .star file, or a role or collection that has one")
	}
	return sources, nil
}

// A Carried module is one in a role or a collection.
type Carried struct{ Source, File string }

// Advice says how to use a module that is not pinned.
func (c Carried) Advice() string {
	carrier, _, _ := strings.Cut(c.Source, "/")
	return c.File + ` is not pinned, so no run uses it; "drover plugin add ` + carrier + `" pins it`
}

// Carried returns every module on the shelves.
func (s Shelves) Carried() (all []Carried) {
	for _, c := range s.carriers() {
		for _, file := range modulesIn(c.dir) {
			all = append(all, Carried{c.name + "/" + file, filepath.Join(c.dir, file)})
		}
	}
	return all
}

func (s Shelves) carried(source string) (*Parcel, error) {
	name, file, _ := strings.Cut(source, "/")
	c, err := s.find(name)
	if err != nil {
		return nil, err
	}
	if !filepath.IsLocal(file) {
		return nil, problem.New("%s names no file inside %s", source, name).Fix("write it as %s/plugins/NAME.wasm", name)
	}
	p, err := Read(filepath.Join(c.dir, file))
	if err == nil {
		p.Origin = name + "/" + path.Clean(file)
	}
	return p, err
}
