package setup

import (
	"strings"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// parseINI reads text as Python's configparser does: names are in lower case, an
// indented line continues a value, and every section inherits from DEFAULT.
func parseINI(text string) (abi.Dict, bool) {
	var (
		order   []string
		options = map[string]*abi.Dict{"DEFAULT": {}}
		current *abi.Dict
		name    string // of the last option
		indent  int
	)
	for _, raw := range lines(text) {
		line := strings.TrimSpace(raw)
		depth := len(raw) - len(strings.TrimLeft(raw, " \t"))
		separator := strings.IndexAny(line, "=:")
		switch {
		case line == "" || line[0] == '#' || line[0] == ';':
		case name != "" && depth > indent:
			current.Set(name, sdk.Sprintf("%s\n%s", current.At(name), line))
		case line[0] == '[' && strings.Contains(line, "]"):
			header := line[1:strings.LastIndexByte(line, ']')]
			if options[header] == nil {
				order, options[header] = append(order, header), &abi.Dict{}
			}
			current, name = options[header], ""
		case current == nil || separator < 1:
			return nil, false
		default:
			name, indent = strings.ToLower(strings.TrimSpace(line[:separator])), depth
			current.Set(name, strings.TrimSpace(line[separator+1:]))
		}
	}
	sections := abi.Dict{}
	for _, header := range order {
		section := *options[header]
		for _, inherited := range *options["DEFAULT"] {
			if key, _ := inherited.Key.(string); section.At(key) == nil {
				section = append(section, inherited)
			}
		}
		sections = append(sections, abi.Pair{Key: header, Value: section})
	}
	return sections, true
}

// interpolate replaces each %(name)s in a section by that option, and %% by %.
func interpolate(section abi.Dict) (abi.Dict, error) {
	const deepest, longest = 10, 1 << 20
	var out strings.Builder
	var read int // for one option
	var write func(name string, depth int) error
	write = func(name string, depth int) error {
		text, ok := section.At(strings.ToLower(name)).(string)
		switch read += len(text); {
		case !ok:
			return sdk.Errorf("there is no option %s", name)
		case depth > deepest || read > longest:
			return sdk.Errorf("%s is more than %d references deep, or comes to over 1 MiB", name, deepest)
		}
		for {
			plain, rest, found := strings.Cut(text, "%")
			if out.WriteString(plain); !found {
				return nil
			}
			if text, found = strings.CutPrefix(rest, "%"); found {
				out.WriteByte('%')
				continue
			}
			var reference string
			if reference, text, found = strings.Cut(rest, ")s"); !found || rest[0] != '(' {
				return sdk.Errorf("in %s, a %% must be written as %%%%", name)
			}
			if err := write(reference[1:], depth+1); err != nil {
				return err
			}
		}
	}
	done := make(abi.Dict, len(section))
	for i, option := range section {
		out.Reset()
		read = 0
		if err := write(option.Key.(string), 0); err != nil {
			return nil, err
		}
		done[i] = abi.Pair{Key: option.Key, Value: out.String()}
	}
	return done, nil
}
