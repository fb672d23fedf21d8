// Package grant handles the tables [grants.NAME] of drover.toml, which say what each
// plugin module may do. It reads them ([Read]), compares them with what a module asks for
// ([Asks], [Lacking], [Grown]) and edits them ([Add], [Remove]). hostfuncs enforces them.
package grant

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/drover-run/drover/internal/confine"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/sdk/abi"
)

// A key is one key of a table, bound to its field of some grants.
type key interface {
	name() string
	decode(d *toml.MetaData, value toml.Primitive) error
	check() error
	// literals returns the items as TOML, and whether the table has the key.
	literals() (items []string, present bool)
	// These take the same key of other grants.
	subtract(other key)
	add(other key)
}

func keysOf(g *abi.Grants) []key {
	texts := func(name string, items *[]string, choices ...string) key {
		return list[string]{key: name, items: items, covers: slices.Contains[[]string], valid: func(item string) error {
			if choices != nil && !slices.Contains(choices, item) {
				return problem.New("%s cannot be %q", name, item).Fix("choose from %s", strings.Join(choices, ", "))
			}
			return nil
		}}
	}
	return []key{
		texts("target", &g.Target, "read", "write", "exec", "become"),
		list[string]{key: "paths", items: &g.Paths, limit: true, valid: confine.CheckPath,
			covers: func(all []string, pattern string) bool { return confine.Paths(all).Cover(pattern) }},
		list[[]string]{key: "commands", items: &g.Commands, limit: true, valid: confine.CheckCommand,
			covers: func(all [][]string, argv []string) bool { return confine.Commands(all).Allow(argv) }},
		texts("variables", &g.Variables),
		texts("facts", &g.Facts),
		texts("http", &g.HTTP),
		texts("programs", &g.Programs),
		texts("folders", &g.Folders),
		texts("secrets", &g.Secrets),
		texts("sessions", &g.Sessions, "ssh", "winrm", "local", "served"),
		texts("check", &g.Check, "exec", "programs", "http"),
		texts("handlers", &g.Handlers),
	}
}

// A list is a key whose items are of the type T. It never writes to their array.
type list[T any] struct {
	key    string
	items  *[]T
	limit  bool // it narrows other keys, so that being empty differs from being absent
	valid  func(T) error
	covers func(all []T, item T) bool
}

func (l list[T]) name() string { return l.key }

func (l list[T]) decode(d *toml.MetaData, value toml.Primitive) error {
	var items []T
	if err := d.PrimitiveDecode(value, &items); err != nil {
		return problem.New("%w", err).Fix(shape)
	}
	*l.items = append([]T{}, items...)
	return l.check()
}

func (l list[T]) check() error {
	for _, item := range *l.items {
		if err := l.valid(item); err != nil {
			return err
		}
	}
	return nil
}

func (l list[T]) literals() (items []string, present bool) {
	for _, item := range *l.items {
		line, _ := toml.Marshal(map[string]T{"v": item}) // texts and lists of them always encode
		items = append(items, strings.TrimSpace(strings.TrimPrefix(string(line), "v = ")))
	}
	return items, len(items) > 0 || l.limit && *l.items != nil
}

func (l list[T]) subtract(other key) {
	var rest []T
	for _, item := range *l.items {
		if !l.covers(*other.(list[T]).items, item) {
			rest = append(rest, item)
		}
	}
	*l.items = rest
}

func (l list[T]) add(other key) {
	for _, item := range *other.(list[T]).items {
		if !l.covers(*l.items, item) {
			*l.items = append(slices.Clip(*l.items), item)
		}
	}
}

const shape = `write each grant as a list under [grants.MODULE], such as target = ["read"] or commands = [["nginx", "-t"]]`

// Read returns the grants in a drover.toml, by module. A missing file has none.
func Read(config string) (map[string]abi.Grants, error) {
	content, err := readConfig(config)
	if err != nil {
		return nil, err
	}
	return parse(config, content)
}

func readConfig(config string) (string, error) {
	content, err := os.ReadFile(config)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(content), err
}

func parse(config, content string) (map[string]abi.Grants, error) {
	var document struct {
		Grants map[string]map[string]toml.Primitive `toml:"grants"`
	}
	decoded, err := toml.Decode(content, &document)
	if err != nil {
		return nil, problem.At(problem.Pos{File: config}, "%w", err).Fix(shape)
	}
	all := map[string]abi.Grants{}
	for _, module := range slices.Sorted(maps.Keys(document.Grants)) {
		if all[module], err = decodeTable(&decoded, document.Grants[module]); err != nil {
			return nil, problem.Locate(problem.Pos{File: config, Within: header(module)}, err)
		}
	}
	return all, nil
}

func header(module string) string { return "[grants." + module + "]" }

func decodeTable(d *toml.MetaData, table map[string]toml.Primitive) (g abi.Grants, _ error) {
	var names []string
	for _, key := range keysOf(&g) {
		names = append(names, key.name())
		if value, ok := table[key.name()]; ok {
			if err := key.decode(d, value); err != nil {
				return abi.Grants{}, err
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		if !slices.Contains(names, name) {
			return abi.Grants{}, problem.New("there is no grant %q", name).Fix("they are %s", strings.Join(names, ", ")).Suggest(name, slices.Values(names))
		}
	}
	return g, nil
}

// Anchored makes granted folders absolute. Relative ones start at the project's.
func Anchored(g abi.Grants, dir string) abi.Grants {
	g.Folders = slices.Clone(g.Folders)
	for i, folder := range g.Folders {
		if !filepath.IsAbs(folder) {
			g.Folders[i], _ = filepath.Abs(filepath.Join(dir, folder)) // "" then, which covers nothing
		}
	}
	return g
}

// Lines returns grants as the lines of their table.
func Lines(g abi.Grants) (lines []string) {
	for _, key := range keysOf(&g) {
		if items, present := key.literals(); present {
			lines = append(lines, line(key, items))
		}
	}
	return lines
}

func line(k key, items []string) string { return k.name() + " = [" + strings.Join(items, ", ") + "]" }

// None reports whether a table of these grants would be empty.
func None(g abi.Grants) bool { return len(Lines(g)) == 0 }
