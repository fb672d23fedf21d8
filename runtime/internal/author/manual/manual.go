// Package manual describes plugins from their own declarations, for a terminal
// or as Markdown. [All] lists them, and [Find] finds one by any of its names.
package manual

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/action/store"
	"github.com/drover-run/drover/runtime/internal/author/schema"
	"github.com/drover-run/drover/sdk/abi"
)

//go:generate sh -c "cd ../../../.. && go run ./tools/buildplugins && go run ./cmd/drover doc --markdown >docs/actions.md"

// Schema returns a JSON Schema of the TOML playbooks that use the core's actions and the store's.
func Schema(plugins *store.Store) ([]byte, error) { return schema.New(All(plugins, abi.Action)) }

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
	p.notes = append(p.notes, traits(d)...)
	for _, r := range d.Returns {
		p.returns = append(p.returns, entry{name: r.Name, text: r.Doc})
	}
	return p
}

// traits puts into words what only one kind of plugin declares.
func traits(d abi.Declaration) []string {
	switch {
	case d.Kind == abi.Action && !d.CheckMode:
		return []string{"It is skipped in check mode."}
	case d.Kind == abi.Strategy && !d.Sliceable:
		return []string{"It is refused in a slice."}
	case d.Kind == abi.Callback && len(d.Events) > 0:
		return []string{"It takes the events " + literal(value.Strings(d.Events)) + "."}
	}
	return nil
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
	if len(arg.Variables) > 0 {
		e.text += " From: " + literal(value.Strings(arg.Variables)) + "."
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
