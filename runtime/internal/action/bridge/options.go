package bridge

import (
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/internal/yamldata"
)

// StandIn returns the module to run in the place of the built-in action with a
// full name, which lacks some arguments. It is nil unless the module documents
// them all, so that a slip of the finger is still found before the run.
func (c *Catalog) StandIn(name string, lacked value.Dict) *Module {
	if lacked.Len() == 0 {
		return nil
	}
	m := c.Original(name)
	if m == nil {
		return nil
	}
	for name, v := range lacked.All() {
		choices, ok := m.Options()[value.Str(name)]
		if !ok || v != nil && choices != nil && slices.ContainsFunc(texts(v), func(text string) bool { return !slices.Contains(choices, text) }) {
			return nil
		}
	}
	return m
}

// Original returns the module that has the full name of a built-in action. If that
// can't be found or run it is nil, which leaves the action's own complaint standing.
func (c *Catalog) Original(name string) *Module {
	if m, _, _ := c.Module(name); m != nil && m.Plugin == "" && m.Check() == nil {
		return m
	}
	return nil
}

// Options returns the arguments and aliases that the module's documentation gives,
// each with its choices if it has any. It is empty if that can't be read.
func (m *Module) Options() map[string][]string { return m.options() }

func (m *Module) documented() map[string][]string {
	doc := documentation(m.Path, "DOCUMENTATION")
	options := optionsOf(doc)
	for _, name := range texts(doc.At("extends_documentation_fragment")) {
		// A fragment's name may end in that of one of its parts.
		_, path, _ := m.catalog.follow(fragments, name)
		part := "DOCUMENTATION"
		if dot := strings.LastIndexByte(name, '.'); path == "" && dot > 0 {
			_, path, _ = m.catalog.follow(fragments, name[:dot])
			part = strings.ToUpper(name[dot+1:])
		}
		if path == "" {
			return nil
		}
		shared := optionsOf(documentation(path, part))
		maps.Copy(shared, options)
		options = shared
	}
	return options
}

// documentation reads the YAML that a Python file assigns to a variable.
func documentation(path, variable string) value.Dict {
	data, err := os.ReadFile(path)
	if err != nil {
		return value.Dict{}
	}
	for _, quotes := range []string{`"""`, `'''`} {
		if text := capture(`(?ms)^\s*`+variable+` = r?`+quotes+`(.*?)`+quotes, string(data)); text != "" {
			doc, _ := yamldata.Decode([]byte(text)) // what can't be read documents nothing
			return dictAt(doc)
		}
	}
	return value.Dict{}
}

func optionsOf(doc value.Dict) map[string][]string {
	options := map[string][]string{}
	for name, option := range dictAt(doc, "options").All() {
		choices := dictAt(option).At("choices")
		if described, ok := choices.(value.Dict); ok {
			choices = described.Keys()
		}
		for _, name := range append(texts(dictAt(option).At("aliases")), value.Str(name)) {
			options[name] = texts(choices)
		}
	}
	return options
}

// texts reads one text, or a list of them.
func texts(v any) []string {
	items, ok := value.List(v)
	if !ok && v != nil {
		items = []any{v}
	}
	var all []string
	for _, item := range items {
		all = append(all, value.Str(item))
	}
	return all
}
