// Package manual describes actions from their own declarations, for a terminal
// or as Markdown. [Actions] lists them, and [Find] finds one by any of its names.
package manual

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/action/registry"
	"github.com/drover-run/drover/runtime/internal/action/store"
	"github.com/drover-run/drover/runtime/internal/author/schema"
	"github.com/drover-run/drover/runtime/internal/base/fqcn"
	"github.com/drover-run/drover/sdk/abi"
)

//go:generate sh -c "cd ../../../.. && go run ./tools/buildplugins && go run ./cmd/drover doc --markdown >docs/actions.md"

// Actions returns the core's actions and the store's, in order of short name.
func Actions(plugins *store.Store) []abi.Declaration {
	all := registry.Declarations()
	for name := range plugins.Names(abi.Action) {
		if action, ok := plugins.Action(name); ok {
			all = append(all, *action.Declaration())
		}
	}
	slices.SortFunc(all, func(a, b abi.Declaration) int {
		return cmp.Or(cmp.Compare(abi.ShortName(a.Name), abi.ShortName(b.Name)), cmp.Compare(a.Name, b.Name))
	})
	return slices.CompactFunc(all, func(a, b abi.Declaration) bool { return a.Name == b.Name })
}

// Schema returns a JSON Schema of the TOML playbooks that use those actions.
func Schema(plugins *store.Store) ([]byte, error) { return schema.New(Actions(plugins)) }

// Find returns the action that a task means by name.
func Find(plugins *store.Store, name string) (abi.Declaration, error) {
	names := slices.Collect(plugins.Names(abi.Action))
	for _, d := range registry.Declarations() {
		short := abi.ShortName(d.Name)
		if fqcn.Bare(name) == short {
			return d, nil
		}
		names = append(names, short)
	}
	if action, ok := plugins.Action(name); ok {
		// A module that cannot be loaded declares nothing, and a check says why.
		if d := action.Declaration(); d.Doc != "" || len(d.Args) > 0 {
			return *d, nil
		}
		return *action.Declaration(), action.Check(value.Dict{}, func(any) bool { return false })
	}
	return abi.Declaration{}, problem.New("there is no action %q", name).Fix("list them with drover doc").Suggest(name, slices.Values(names))
}

// A page is a declaration put into words.
type page struct {
	title, doc, names string
	notes             []string
	args              []entry
	refused, returns  []entry
}

type entry struct{ name, kind, text string }

func describe(d abi.Declaration) page {
	p := page{title: abi.ShortName(d.Name), doc: d.Doc, names: strings.Join(append([]string{d.Name}, d.Aliases...), ", ")}
	for _, arg := range d.Args {
		if arg.Refused != "" {
			p.refused = append(p.refused, entry{name: arg.Name, text: arg.Refused})
		} else {
			p.args = append(p.args, describeArg(arg, arg.Name == d.FreeForm))
		}
	}
	for _, rule := range d.Rules {
		p.notes = append(p.notes, describeRule(rule))
	}
	if !d.CheckMode {
		p.notes = append(p.notes, "It is skipped in check mode.")
	}
	for _, r := range d.Returns {
		p.returns = append(p.returns, entry{name: r.Name, text: r.Doc})
	}
	return p
}

func describeArg(arg abi.Arg, freeForm bool) entry {
	e := entry{strings.Join(append([]string{arg.Name}, arg.Aliases...), ", "), string(arg.Type), arg.Doc}
	if arg.Type == abi.TypeList && arg.Elements != "" && arg.Elements != abi.TypeRaw {
		e.kind += " of " + string(arg.Elements)
	}
	if arg.Required {
		e.kind += ", required"
	}
	if len(arg.Choices) > 0 {
		e.text += " Choices: " + literal(arg.Choices) + "."
	}
	if arg.Default != nil {
		e.text += " Default: " + literal(arg.Default) + "."
	}
	if freeForm {
		e.text += " It may follow the action's name directly."
	}
	e.text = strings.TrimSpace(e.text)
	return e
}

// literal writes a declared value in backquotes, or a list as several such.
func literal(v any) string {
	switch v := v.(type) {
	case []any:
		items := make([]string, len(v))
		for i, item := range v {
			items[i] = literal(item)
		}
		return cmp.Or(strings.Join(items, ", "), "`[]`")
	case abi.Dict:
		items := make([]string, len(v))
		for i, pair := range v {
			items[i] = fmt.Sprintf("%v: %v", pair.Key, pair.Value)
		}
		return "`{" + strings.Join(items, ", ") + "}`"
	case string:
		if v != strings.TrimSpace(v) || v == "" || strings.ContainsAny(v, "\n\r\t") {
			return fmt.Sprintf("`%q`", v)
		}
	}
	return fmt.Sprintf("`%v`", v)
}

func describeRule(r abi.Rule) string {
	args := literal(value.Strings(r.Args))
	switch {
	case r.Kind == abi.Exclusive:
		return "Give at most one of " + args + "."
	case r.Kind == abi.Together:
		return "Give all or none of " + args + "."
	case r.Kind == abi.OneOf:
		return "Give at least one of " + args + "."
	case r.Is == nil:
		return "With " + literal(r.If) + ", give " + args + "."
	}
	return "When " + literal(r.If) + " is " + literal(r.Is) + ", give " + args + "."
}

// summary returns the first sentence of a description.
func summary(doc string) string {
	first, _, _ := strings.Cut(strings.Join(strings.Fields(doc), " "), ". ")
	return strings.TrimSuffix(first, ".")
}
