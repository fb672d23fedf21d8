package lookup

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
)

func list(c *call) ([]any, error)  { return c.Rest, nil }
func items(c *call) ([]any, error) { return flatten(c.Rest), nil }

// flatten opens one level of lists.
func flatten(terms []any) []any {
	flat := make([]any, 0, len(terms))
	for _, term := range terms {
		if inner, ok := value.List(lang.Parts(term)); ok {
			flat = append(flat, inner...)
		} else {
			flat = append(flat, term)
		}
	}
	return flat
}

func flattenedTerms(c *call) ([]any, error) {
	if err := value.Walkable(lang.Plain(lang.List(c.Rest))); err != nil {
		return nil, err
	}
	return flattened(c.Rest), nil
}

// flattened opens lists at every depth. As in Ansible, the text None or null ends its list.
func flattened(terms []any) (flat []any) {
	for _, term := range terms {
		if text, _ := lang.Plain(term).(string); text == "None" || text == "null" {
			break
		} else if inner, ok := lang.Parts(term).([]any); ok {
			flat = append(flat, flattened(inner)...)
		} else {
			flat = append(flat, term)
		}
	}
	return flat
}

func indexedItems(c *call) ([]any, error) {
	results := flatten(c.Rest)
	for i, item := range results {
		results[i] = lang.List([]any{i, item})
	}
	return results, nil
}

func dict(c *call) (results []any, err error) {
	for _, term := range c.Rest {
		d, ok := lang.Parts(term).(value.Dict)
		if !ok {
			return nil, problem.New("expected a dict, not %s", value.TypeName(term)).Fix("loop over a list with loop")
		}
		for k, v := range d.All() {
			results = append(results, lang.Dict(value.DictOf("key", k, "value", v)))
		}
	}
	return results, nil
}

func randomChoice(c *call) ([]any, error) {
	if len(c.Rest) == 0 {
		return nil, nil
	}
	return []any{c.Rest[c.below(len(c.Rest))]}, nil
}

// members returns what a loop over term would visit.
func members(term any) ([]any, error) { return value.Items(lang.Plain(lang.Parts(term))) }

// columns returns what a loop over each term would visit.
func columns(terms []any) (lists [][]any, err error) {
	if len(terms) == 0 {
		return nil, problem.New("at least one list is needed")
	}
	lists = make([][]any, len(terms))
	for i, term := range terms {
		if lists[i], err = members(term); err != nil {
			return nil, problem.New("term %d must be a list, not %s", i+1, value.TypeName(term))
		}
	}
	return lists, nil
}

// nested gives every combination. As in Ansible, each step opens a level of the
// row so far.
func nested(c *call) ([]any, error) {
	lists, err := columns(c.Rest)
	if err != nil || slices.ContainsFunc(lists, func(l []any) bool { return len(l) == 0 }) {
		return nil, err
	}
	rows := slices.Clone(lists[0])
	for _, next := range lists[1:] {
		if len(rows)*len(next) > value.MaxItems {
			return nil, value.ErrTooManyItems
		}
		longer := make([]any, 0, len(rows)*len(next))
		for _, row := range rows {
			for _, item := range next {
				longer = append(longer, flatten([]any{row, item}))
			}
		}
		rows = longer
	}
	for i, row := range rows {
		cells, err := members(row)
		if err != nil {
			return nil, problem.New("a single list's items must be lists, not %s", value.TypeName(row)).Fix("give two or more lists, or use loop")
		}
		rows[i] = lang.List(flatten(cells))
	}
	return rows, nil
}

func together(c *call) (rows []any, err error) {
	lists, err := columns(c.Rest)
	for i := 0; slices.ContainsFunc(lists, func(l []any) bool { return i < len(l) }); i++ {
		row := make([]any, len(lists))
		for column, l := range lists {
			if i < len(l) {
				row[column] = l[i]
			}
		}
		rows = append(rows, lang.List(flatten(row)))
	}
	return rows, err
}

func subelements(c *call) (results []any, err error) {
	usage := problem.New("expected a list or dict of dicts, then a key, then perhaps {skip_missing: true}")
	if len(c.Rest) < 2 || len(c.Rest) > 3 {
		return nil, usage
	}
	path, isText := lang.Plain(c.Rest[1]).(string)
	elements, isList := value.List(lang.Parts(c.Rest[0]))
	byName, isDict := lang.Parts(c.Rest[0]).(value.Dict)
	flags, hasFlags := lang.Plain(c.Rest[len(c.Rest)-1]).(value.Dict)
	if !isText || !isList && !isDict || len(c.Rest) == 3 && !hasFlags {
		return nil, usage
	}
	for name, v := range flags.All() {
		c.set(value.Str(name), v)
	}
	if isDict && !skipped(byName) {
		for _, element := range byName.All() {
			elements = append(elements, element)
		}
	}
	keys := strings.Split(path, ".")
	for i, element := range elements {
		d, ok := lang.Parts(element).(value.Dict)
		if !ok {
			return nil, problem.New("item %d must be a dict, not %s", i+1, value.TypeName(element))
		}
		rest, taken, found := take(d, keys)
		inner, isList := value.List(lang.Parts(taken))
		switch {
		case skipped(d) || !found && c.flag("skip_missing"):
			continue
		case !found:
			return nil, problem.New("could not find the key %q in item %d", path, i+1).Fix("add {skip_missing: true} as a third term to pass over such items")
		case !isList:
			return nil, problem.New("the key %q of item %d must hold a list, not %s", path, i+1, value.TypeName(taken))
		}
		for _, item := range inner {
			results = append(results, lang.List([]any{rest, item}))
		}
	}
	return results, nil
}

// skipped recognises the registered result of a task that did not run.
func skipped(d value.Dict) bool {
	v, ok := d.Get("skipped")
	return ok && v != any(false)
}

// take returns d without the value at a path of keys, and that value.
func take(d value.Dict, keys []string) (rest, taken any, found bool) {
	if taken, found = d.Get(keys[0]); len(keys) == 1 {
		return lang.Dict(d.Delete(keys[0])), taken, found
	}
	inner, _ := lang.Parts(taken).(value.Dict)
	rest, taken, found = take(inner, keys[1:])
	return lang.Dict(d.Set(keys[0], rest)), taken, found
}
