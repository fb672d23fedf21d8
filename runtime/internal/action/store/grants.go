package store

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/sdk/abi"
)

// A grantKey is one key of a [grants.NAME] table.
type grantKey struct {
	name    string
	list    *[]string
	choices []string // nil for any
}

func grantKeys(g *abi.Grants) []grantKey {
	return []grantKey{
		{"target", &g.Target, []string{"read", "write", "exec", "become"}},
		{"variables", &g.Variables, nil},
		{"facts", &g.Facts, nil},
		{"http", &g.HTTP, nil},
		{"programs", &g.Programs, nil},
		{"folders", &g.Folders, nil},
		{"secrets", &g.Secrets, nil},
		{"sessions", &g.Sessions, []string{"ssh", "winrm", "local", "served"}},
		{"check", &g.Check, []string{"exec", "programs", "http"}},
	}
}

// ReadGrants returns the grants in a drover.toml, by module. A missing file has none.
func ReadGrants(config string) (map[string]abi.Grants, error) {
	content, err := os.ReadFile(config)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return parseGrants(config, string(content))
}

func parseGrants(config, content string) (map[string]abi.Grants, error) {
	var document struct {
		Grants map[string]map[string][]string `toml:"grants"`
	}
	if _, err := toml.Decode(content, &document); err != nil {
		return nil, problem.At(problem.Pos{File: config}, "%w", err).Fix(`write each grant as a list under [grants.MODULE], such as target = ["read"]`)
	}
	all := map[string]abi.Grants{}
	for _, module := range slices.Sorted(maps.Keys(document.Grants)) {
		grants, err := grantsOf(document.Grants[module])
		if err != nil {
			return nil, problem.Locate(problem.Pos{File: config, Within: "[grants." + module + "]"}, err)
		}
		all[module] = grants
	}
	return all, nil
}

func grantsOf(table map[string][]string) (grants abi.Grants, _ error) {
	var names []string
	for _, key := range grantKeys(&grants) {
		names, *key.list = append(names, key.name), table[key.name]
		for _, item := range *key.list {
			if key.choices != nil && !slices.Contains(key.choices, item) {
				return grants, problem.New("%s cannot be %q", key.name, item).Fix("choose from %s", strings.Join(key.choices, ", "))
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		if !slices.Contains(names, name) {
			return grants, problem.New("there is no grant %q", name).Fix("they are %s", strings.Join(names, ", ")).Suggest(name, slices.Values(names))
		}
	}
	return grants, nil
}

// anchored makes granted folders absolute. Relative ones start at the project's.
func anchored(g abi.Grants, dir string) abi.Grants {
	g.Folders = slices.Clone(g.Folders)
	for i, folder := range g.Folders {
		if !filepath.IsAbs(folder) {
			g.Folders[i], _ = filepath.Abs(filepath.Join(dir, folder)) // "" then, which covers nothing
		}
	}
	return g
}

// GrantLines returns grants as the lines of their table in drover.toml.
func GrantLines(g abi.Grants) (lines []string) {
	for _, key := range grantKeys(&g) {
		if len(*key.list) > 0 {
			line, _ := toml.Marshal(map[string][]string{key.name: *key.list}) // any list of strings encodes
			lines = append(lines, strings.TrimSpace(string(line)))
		}
	}
	return lines
}

// Lacking returns those of needs that are not among granted.
func Lacking(needs, granted abi.Grants) abi.Grants {
	have := grantKeys(&granted)
	for i, key := range grantKeys(&needs) {
		*key.list = slices.DeleteFunc(slices.Clone(*key.list), func(item string) bool { return slices.Contains(*have[i].list, item) })
	}
	return needs
}

// Asks returns all the grants that a module and its plugins ask for.
func Asks(m *abi.Manifest) abi.Grants {
	all := m.Needs
	for _, d := range m.Plugins {
		if d.Needs != nil {
			all = union(all, *d.Needs)
		}
	}
	return all
}

func union(a, b abi.Grants) abi.Grants {
	b = Lacking(b, a)
	more := grantKeys(&b)
	for i, key := range grantKeys(&a) {
		*key.list = slices.Concat(*key.list, *more[i].list)
	}
	return a
}

// withGrants returns a drover.toml in which a module's table holds just grants.
// It edits lines, to keep the operator's comments and order, and then makes sure
// that nothing else has changed its meaning.
func withGrants(config, content, module string, grants abi.Grants) (string, error) {
	header := "[grants." + module + "]"
	table := ""
	if lines := GrantLines(grants); len(lines) > 0 {
		table = header + "\n" + strings.Join(lines, "\n") + "\n"
	}
	before, after := cutTable(content, header)
	if before = strings.TrimRight(before, "\n"); before != "" {
		before += "\n"
		if table != "" {
			before += "\n"
		}
	}
	edited := before + table + after
	got, err := parseGrants(config, edited)
	if err != nil || !slices.Equal(GrantLines(got[module]), GrantLines(grants)) || !reflect.DeepEqual(apartFrom(module, content), apartFrom(module, edited)) {
		p := problem.At(problem.Pos{File: config}, "the grants of %s cannot be edited safely", module)
		if table == "" {
			return "", p.Fix("delete them by hand")
		}
		return "", p.Fix("make them read:\n%s", table)
	}
	return edited, nil
}

// cutTable returns what stands around a table. Comments and blank lines at its end
// belong to what follows.
func cutTable(content, header string) (before, after string) {
	lines := slices.Collect(strings.Lines(content))
	start := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), header) })
	if start < 0 {
		return content, ""
	}
	end := start + 1
	for i := end; i < len(lines); i++ {
		line := strings.TrimSpace(lines[i])
		if strings.HasPrefix(line, "[") {
			break
		}
		if line != "" && line[0] != '#' {
			end = i + 1
		}
	}
	return strings.Join(lines[:start], ""), strings.Join(lines[end:], "")
}

func apartFrom(module, content string) map[string]any {
	document := map[string]any{}
	_, _ = toml.Decode(content, &document) // parseGrants has accepted it
	grants, _ := document["grants"].(map[string]any)
	if delete(grants, module); len(grants) == 0 {
		delete(document, "grants")
	}
	return document
}
