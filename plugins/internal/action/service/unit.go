package service

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A unit is what systemctl says of one.
type unit struct {
	properties abi.Dict // none for a template, or if systemd does not answer
	complaint  string   // why there are none
	known      bool     // systemd has a file or a definition for it
	offline    bool     // nothing can be started here, as in a chroot
	file       unitFile
	script     script // of the same name
}

// A unitFile is the answer to "systemctl is-enabled --full".
type unitFile struct {
	state  string
	linked bool // disabling it would remove links
	status int
}

func parseUnitFile(run *abi.Exec) unitFile {
	state, links, _ := strings.Cut(strings.TrimSpace(run.Stdout), "\n")
	return unitFile{state, links != "", run.Status}
}

// enabled tells whether the unit starts at boot. is-enabled also succeeds for a link
// that will not last, and for any alias or unit that only names others. Those count
// when they have links in /etc.
func (u unit) enabled() bool {
	if u.file.status == 0 {
		return u.file.linked || !slices.Contains([]string{"enabled-runtime", "indirect", "alias"}, u.file.state)
	}
	return u.file.status == 1 && u.file.state != "disabled" && u.script.exists && u.script.enabled()
}

func (u unit) property(name string) string {
	text, _ := u.properties.At(name).(string)
	return text
}

// observe asks about the unit's file only if the task or a silent systemd calls for it.
func (a *systemd) observe(h *sdk.Host, r *sdk.Result) (unit, error) {
	show, file, survey := a.query("show", "--", a.unit), a.isEnabled(), tool.QueryScript(surveyScript, a.unit)
	ops := []abi.Op{show, survey}
	if a.enabled.Set || a.masked.Set {
		ops = append(ops, file)
	}
	if err := h.Do(ops...); err != nil {
		return unit{}, err
	}
	if show.Status == 127 {
		return unit{}, sdk.Errorf(`Failed to find required executable "systemctl"`).Fix("use the action service where there is no systemd")
	}
	u := unit{properties: parseProperties(show.Stdout), complaint: strings.TrimSpace(show.Stderr), script: parseSurvey(survey.Stdout)}
	u.offline = u.script.chroot || len(u.properties) == 0 && strings.Contains(strings.ToLower(show.Stdout+show.Stderr), "ignoring")
	if a.scope != "system" {
		u.script.starts = nil
	}
	u.file, u.known = parseUnitFile(file), u.property("LoadState") != "not-found"
	if len(u.properties) > 0 {
		return u, nil
	}
	reach := a.query("list-jobs")
	if err := h.Do(file, reach); err != nil {
		return u, err
	}
	u.file = parseUnitFile(file)
	if u.known = u.file.state != "" && u.file.state != "not-found"; u.known || u.script.exists || reach.Status == 0 {
		return u, nil
	}
	r.Set("rc", reach.Status)
	return u, tool.Failure("no unit file is named "+a.unit+", and systemd cannot be asked", reach)
}

func (a *systemd) isEnabled() *abi.Exec { return a.query("is-enabled", "--full", "--", a.unit) }

// parseProperties reads systemctl show, where a command in braces may span lines.
// Of a property that comes several times, the last counts.
func parseProperties(output string) abi.Dict {
	properties, index := abi.Dict{}, map[string]int{}
	for lines := strings.Split(output, "\n"); len(lines) > 0; lines = lines[1:] {
		name, text, ok := strings.Cut(lines[0], "=")
		for strings.HasPrefix(name, "Exec") && strings.HasPrefix(text, "{") && !strings.HasSuffix(text, "}") && len(lines) > 1 {
			lines = lines[1:]
			text += "\n" + lines[0]
		}
		if i, seen := index[name]; ok && seen {
			properties[i].Value = strings.TrimSpace(text)
		} else if ok {
			index[name] = len(properties)
			properties = append(properties, abi.Pair{Key: name, Value: strings.TrimSpace(text)})
		}
	}
	return properties
}
