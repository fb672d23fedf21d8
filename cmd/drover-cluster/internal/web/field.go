package web

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
)

// A field is a variable in a form.
type field struct {
	order.NamedVariable
	Control string   // "secret", "line", "lines", "one" or "several"
	Text    string   // in a line or lines
	Options []option // of one or several
	Empty   string   // what to leave it empty means, if anything
	Needed  bool     // it cannot be left empty

	start order.Value // from the launch that is repeated
}

// An option is one choice of a field's.
type option struct {
	JSON, Text string
	Chosen     bool
}

func newField(v order.NamedVariable, start order.Value, sealed bool) field {
	f := field{NamedVariable: v, start: start}
	if v.Default != nil && !v.Secret {
		f.Empty = "default: " + display(v.Default)
	}
	choices := v.Choices
	if v.Type == order.Boolean && choices == nil {
		choices = []order.Value{order.Value("true"), order.Value("false")}
	}
	switch {
	case v.Secret:
		f.Control, f.start = "secret", nil
		if sealed {
			f.Empty = "as in the earlier launch"
		}
	case choices != nil && v.Type == order.List:
		var chosen []order.Value
		if json.Unmarshal(start, &chosen) != nil {
			_ = json.Unmarshal(v.Default, &chosen) // there may be none
		}
		f.Control, f.Options = "several", options(choices, chosen...)
	case choices != nil && start != nil:
		f.Control, f.Options = "one", options(choices, start)
	case choices != nil:
		f.Control, f.Options = "one", options(choices)
	default:
		f.Control = "line"
		if f.Text = visible(start.String()); start != nil && f.Text == "" {
			f.Empty = "empty, as in the earlier launch"
		}
		if v.Type == order.List || v.Type == order.Dict || strings.Contains(f.Text, "\n") {
			f.Control = "lines"
		}
	}
	f.Needed = v.Required && f.Empty == "" && v.Default == nil
	return f
}

// options lists the choices, and then whatever is chosen but is no longer one.
func options(choices []order.Value, chosen ...order.Value) (all []option) {
	for _, choice := range choices {
		all = append(all, option{JSON: string(choice), Text: display(choice)})
	}
	for _, value := range chosen {
		if i := slices.IndexFunc(all, func(o option) bool { return o.Text == display(value) }); i >= 0 {
			all[i].Chosen = true
		} else {
			all = append(all, option{string(value), display(value), true})
		}
	}
	return all
}

// read returns the value that was sent for the field, or nil to leave the variable unset. A field
// that is sent back as it was shown keeps its value exactly, with its type and its order.
func (f field) read(sent []string) (order.Value, error) {
	text := strings.ReplaceAll(strings.Join(sent, ""), "\r\n", "\n")
	switch {
	case f.Control == "several":
		var shown []string
		for _, o := range f.Options {
			if o.Chosen {
				shown = append(shown, visible(o.JSON))
			}
		}
		if slices.Equal(sent, shown) {
			return f.start, nil
		}
		return f.Parse(order.Value("[" + strings.Join(sent, ",") + "]"))
	case f.Control != "one" && text == f.Text:
		return f.start, nil
	case text == "":
		return nil, nil
	case f.Control == "one":
		return f.Parse(order.Value(text))
	}
	return f.Parse(order.Text(text))
}

// display gives a value as one would type it, but shows an empty string too.
func display(value order.Value) string { return cmp.Or(value.String(), `""`) }
