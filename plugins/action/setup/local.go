package setup

import (
	"strings"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// localSubset comes last, since its programs get the user's environment back.
// Each file makes three sections: its path, its text, and a status with stderr.
var localSubset = subset{
	name: "local", minimal: true,
	script: `PATH=$d_path LC_ALL=$d_locale; [ -n "$LC_ALL" ] || unset LC_ALL
[ -z "$d_facts" ] || for d_p in "$d_facts"/*.fact; do
	[ -f "$d_p" ] || continue
	section fact; printf %s "$d_p"; section text
	if [ -x "$d_p" ]; then set -- "$d_p"; else set -- cat "$d_p"; fi
	{ d_error=$("$@" 2>&1 >&3 3>&-); } 3>&1
	d_status=$?; section status; printf '%s %s' $d_status "$d_error"
done`,
	find: func(m *machine, f *facts) {
		local := abi.Dict{}
		for i, s := range m.sections {
			if s.name != "fact" || i+2 >= len(m.sections) {
				continue
			}
			v, err := localFact(s.text, m.sections[i+1].text, m.sections[i+2].text)
			if err != nil {
				v = err.Error()
				f.warn("%s", v)
			}
			local.Set(strings.TrimSuffix(base(s.text), ".fact"), v)
		}
		f.add("local", local)
	},
}

func localFact(path, text, outcome string) (any, error) {
	if status, stderr, _ := strings.Cut(outcome, " "); status != "0" {
		return nil, sdk.Errorf("Failure executing fact script (%s), rc: %s, err: %s", path, status, stderr)
	}
	// No JSON document is INI as well, except a list like [1], which JSON wins.
	if v, err := sdk.ParseJSON(text); err == nil {
		return v, nil
	}
	if sections, ok := parseINI(text); ok {
		return sections, nil
	}
	return nil, sdk.Errorf("error loading facts as JSON or ini - please check content: %s", path)
}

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
			current.Set(name, strings.ReplaceAll(strings.TrimSpace(line[separator+1:]), "%%", "%"))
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
