package setup

import (
	"strings"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// localSubset comes last, since its programs get the user's environment back.
// Each file makes three sections: its path, its text, and a status with stderr.
var localSubset = subset{
	name: "local", minimal: true, writes: true,
	script: `PATH=$d_path LC_ALL=$d_locale; [ -n "$LC_ALL" ] || unset LC_ALL
[ -z "$d_facts" ] || for d_p in "$d_facts"/*.fact; do
	[ -f "$d_p" ] || [ -L "$d_p" ] || continue
	section fact; printf %s "$d_p"; section text
	[ -e "$d_p" ] || { section status; printf dangling; continue; }
	if [ -x "$d_p" ]; then set -- "$d_p"; else set -- cat "$d_p"; fi
	{ d_error=$("$@" 2>&1 >&3 3>&-; printf ' %s' $?); } 3>&1
	section status; printf '%s %s' "${d_error##* }" "${d_error% *}"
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
	if outcome == "dangling" {
		return nil, sdk.Errorf("Could not stat fact (%s): it is a link to nothing", path)
	}
	if status, stderr, _ := strings.Cut(outcome, " "); status != "0" {
		return nil, sdk.Errorf("Failure executing fact script (%s), rc: %s, err: %s", path, status, stderr)
	}
	// No JSON document is INI as well, except a list like [1], which JSON wins.
	if v, err := sdk.ParseJSON(text); err == nil {
		return v, nil
	}
	sections, ok := parseINI(text)
	if !ok {
		return nil, sdk.Errorf("error loading facts as JSON or ini - please check content: %s", path)
	}
	for i, section := range sections {
		var err error
		if sections[i].Value, err = interpolate(section.Value.(abi.Dict)); err != nil {
			return nil, sdk.Errorf("error loading facts as ini - please check content: %s (%v)", path, err)
		}
	}
	return sections, nil
}
