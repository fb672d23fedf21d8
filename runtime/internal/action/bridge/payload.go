package bridge

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// A source is one Python file of a payload. All payloads share it, so a host
// gets it once however many modules import it.
type source struct {
	name    string // as it is imported, so the same for a.py and a/__init__.py
	packed  []byte // as launch.py reads it
	imports []string
}

// newSource packs the text of the Python module called name. A package's name
// ends in __init__.
func newSource(name string, text []byte) *source {
	var deflated bytes.Buffer
	w := deflaters.Get().(*zlib.Writer)
	defer deflaters.Put(w)
	w.Reset(&deflated)
	_, _ = w.Write(text) // a Buffer takes all
	_ = w.Close()
	line := base64.StdEncoding.AppendEncode([]byte(strings.ReplaceAll(name, ".", "/")+".py "), deflated.Bytes())
	return &source{name: strings.TrimSuffix(name, ".__init__"), packed: append(line, '\n'), imports: imports(text, name)}
}

// deflaters are kept since each takes a megabyte, and a payload has a hundred files.
var deflaters = sync.Pool{New: func() any {
	w, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // the level is valid
	return w
}}

// utility recognises the name of something in a collection's module_utils.
// Rest is "" for that package itself.
func utility(name string) (collection, rest string, ok bool) {
	if rest, ok := strings.CutPrefix(name+".", "ansible.module_utils."); ok {
		return builtin, strings.TrimSuffix(rest, "."), true
	}
	parts := strings.Split(name, ".")
	if len(parts) < 5 || parts[0] != "ansible_collections" || parts[3] != "plugins" || parts[4] != "module_utils" {
		return "", "", false
	}
	return parts[1] + "." + parts[2], strings.Join(parts[5:], "."), true
}

// gather works out the files that a Python module needs.
func (m *Module) gather() ([]*source, error) {
	code, err := m.code()
	if err != nil {
		return nil, err
	}
	g := gatherer{Catalog: m.catalog, seen: map[string]bool{}}
	g.add(m.importName(), newSource(m.importName(), code.text))
	g.visit("ansible.module_utils.basic")
	// ansible-core imports these by computed names, or only in a respawned module.
	g.visit("ansible.module_utils._internal._ansiballz._loader")
	for name := range m.catalog.listing(filepath.Join(m.catalog.folder(moduleUtils, builtin), "_internal/_json/_profiles"), false) {
		if name != "__init__" {
			g.visit("ansible.module_utils._internal._json._profiles." + name)
		}
	}
	return g.files, g.err
}

type gatherer struct {
	*Catalog
	seen  map[string]bool
	files []*source
	err   error
}

// visit adds what an import needs. One that is not found is left for Python to
// report, since the module may well catch that.
func (g *gatherer) visit(name string) {
	if g.seen[name] || !needsCore(name) {
		return
	}
	switch s, err := g.source(name); {
	case err != nil:
		g.err = err
	case s != nil:
		g.add(name, s)
	default:
		g.visit(parent(name))
	}
}

func (g *gatherer) add(name string, s *source) {
	g.seen[name], g.files = true, append(g.files, s)
	if above := parent(name); above != "" && !g.seen[above] {
		if g.visit(above); !g.seen[above] {
			g.add(above, g.emptyPackage(above))
		}
	}
	for _, imported := range s.imports {
		g.visit(imported)
	}
}

// emptyPackage stands for a folder without an __init__.py, and for the packages
// above module_utils, whose own code is for the controller.
func (c *Catalog) emptyPackage(name string) *source {
	s, _ := c.sources.get(name+".__init__", func() (*source, error) {
		text := ""
		if core, err := c.core(); name == "ansible" && err == nil {
			// A module that runs on the controller may import the rest of ansible-core.
			text = fmt.Sprintf("import pkgutil\n__path__ = pkgutil.extend_path(__path__, __name__)\n__version__ = %q\n", core.version)
		}
		return newSource(name+".__init__", []byte(text)), nil
	})
	return s
}

func (c *Catalog) isAbsent(dir string) bool {
	absent, _ := c.absent.get(dir, func() (bool, error) { return !isDir(dir), nil })
	return absent
}

// source returns the file of a name in module_utils, or nil.
func (c *Catalog) source(name string) (*source, error) {
	collection, rest, _ := utility(name)
	dirs := []string{c.folder(moduleUtils, collection)}
	if collection == builtin {
		// Each role has such a folder in principle, and each import is sought in all.
		dirs = append(slices.DeleteFunc(c.folders(moduleUtils), c.isAbsent), dirs...)
	}
	if rest == "" || dirs[0] == "" {
		return nil, nil
	}
	for _, dir := range dirs {
		for _, suffix := range []string{".__init__", ""} {
			if path := filepath.Join(dir, strings.ReplaceAll(rest+suffix, ".", "/")+".py"); isFile(path) {
				return c.sources.get(path, func() (*source, error) {
					text, err := os.ReadFile(path)
					return newSource(name+suffix, text), err
				})
			}
		}
	}
	// Most such names are functions, for which ansible-core's long table need not be read.
	top, _, _ := strings.Cut(rest, ".")
	if top := filepath.Join(dirs[len(dirs)-1], top); collection == builtin && (isDir(top) || isFile(top+".py")) {
		return nil, nil
	}
	return c.redirectedSource(name, collection+"."+rest)
}

// redirectedSource returns a file that gives way to the one that a utility has
// moved to, or nil.
func (c *Catalog) redirectedSource(name, full string) (*source, error) {
	route, err := c.route(moduleUtils, full)
	to, ok := route.At("redirect").(string)
	if !ok {
		return nil, err
	}
	if collection, rest := split(to); !needsCore(to) {
		to = "ansible_collections." + collection + ".plugins.module_utils." + rest
	}
	return c.sources.get(name, func() (*source, error) {
		return newSource(name+".__init__", fmt.Appendf(nil, "import sys\nimport %s as moved\nsys.modules[__name__] = moved\n", to)), nil
	})
}
