package grant

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/sdk/abi"
)

// Add returns what a drover.toml is to hold for a module to have more grants. It only
// inserts text, so comments, order and line endings stay.
func Add(config, module string, more abi.Grants) ([]byte, error) {
	return edit(config, module, func(old abi.Grants) abi.Grants { return union(old, more) })
}

// Remove returns what a drover.toml is to hold without a module's table.
func Remove(config, module string) ([]byte, error) {
	return edit(config, module, func(abi.Grants) abi.Grants { return abi.Grants{} })
}

// edit takes a change that either appends items or leaves none. It makes sure that the
// text then says just that, and that nothing else has changed its meaning.
func edit(config, module string, change func(abi.Grants) abi.Grants) ([]byte, error) {
	content, err := readConfig(config)
	if err != nil {
		return nil, err
	}
	all, err := parse(config, content)
	if err != nil {
		return nil, err
	}
	old := all[module]
	wanted := change(old)
	lines := Lines(wanted)
	if slices.Equal(lines, Lines(old)) {
		return []byte(content), nil
	}
	d := newDocument(content, module)
	if lines == nil {
		d.removeTable()
	} else {
		had := keysOf(&old)
		for i, key := range keysOf(&wanted) {
			items, _ := key.literals()
			if before, _ := had[i].literals(); len(items) > len(before) {
				d.extend(key, items[len(before):])
			}
		}
	}
	edited := d.String()
	if got, err := parse(config, edited); err == nil && slices.Equal(Lines(got[module]), lines) && reflect.DeepEqual(apartFrom(module, content), apartFrom(module, edited)) {
		return []byte(edited), nil
	}
	table := ""
	if lines != nil {
		table = "make them read:\n" + header(module) + "\n" + strings.Join(lines, "\n")
	}
	return nil, problem.At(problem.Pos{File: config}, "the grants of %s cannot be edited safely", module).Fix("%s", cmp.Or(table, "delete them by hand"))
}

func apartFrom(module, content string) map[string]any {
	document := map[string]any{}
	_, _ = toml.Decode(content, &document) // parse has accepted it
	grants, _ := document["grants"].(map[string]any)
	if delete(grants, module); len(grants) == 0 {
		delete(document, "grants")
	}
	return document
}
