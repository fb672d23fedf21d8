package service

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type systemd struct {
	name, state, scope             string
	enabled, masked                sdk.Optional[bool]
	reload, reexec, force, noBlock bool
}

func (a *systemd) Declare(s *sdk.Spec) {
	s.Doc("Starts, stops, enables and masks a systemd unit. It has been tried only where systemd is installed but not booted; " +
		"starting and stopping are untried.")
	s.CheckMode()
	s.String(&a.name, "name", "The unit. Without an ending it is a service.").Aliases("service", "unit")
	s.String(&a.state, "state", stateDoc).Choices("reloaded", "restarted", "started", "stopped")
	sdk.Opt(s.Bool, &a.enabled, "enabled", "Whether it starts at boot.")
	sdk.Opt(s.Bool, &a.masked, "masked", "Whether it is kept from starting at all.")
	s.Bool(&a.reload, "daemon_reload", "Have systemd read its unit files again first. That does not count as a change.").Aliases("daemon-reload")
	s.Bool(&a.reexec, "daemon_reexec", "Have systemd restart itself first. That does not count as a change.").Aliases("daemon-reexec")
	s.String(&a.scope, "scope", "Whose units: the system's, this user's, or every user's.").Choices("system", "user", "global").Default("system")
	s.Bool(&a.force, "force", "Replace links that are in the way.")
	s.Bool(&a.noBlock, "no_block", "Queue the job, and don't wait for it.")
	s.OneOf("state", "enabled", "masked", "daemon_reload", "daemon_reexec")
	for _, name := range []string{"state", "enabled", "masked"} {
		s.RequiredIf(name, nil, "name")
	}
	s.Returns("status", "The unit's properties before any change, from systemctl show.")
	s.Returns("state", "started or stopped.")
	s.Returns("enabled", "Whether it starts at boot.")
}

func (a *systemd) systemctl(args ...string) *abi.Exec {
	return tool.Script(`[ "$1" = --user ] && export XDG_RUNTIME_DIR="${XDG_RUNTIME_DIR:-/run/user/$(id -u)}"; exec systemctl "$@"`,
		slices.Concat(tool.Flag(a.scope != "system", "--"+a.scope), tool.Flag(a.noBlock, "--no-block"), tool.Flag(a.force, "--force"), args)...)
}

func (a *systemd) Run(h *sdk.Host, r *sdk.Result) error {
	if strings.ContainsAny(a.name, "*?[") {
		return sdk.Errorf("This module does not currently support using glob patterns, found one in service name: %s", a.name).Fix("loop over the names")
	}
	var name any
	if a.name != "" {
		name = a.name
	}
	r.Set("name", name)
	r.Set("status", abi.Dict{})
	for _, verb := range slices.Concat(tool.Flag(a.reload, "daemon-reload"), tool.Flag(a.reexec, "daemon-reexec")) {
		if !h.Check {
			if _, err := tool.Output(h, "failure during "+verb, a.systemctl(verb)); err != nil {
				return err
			}
		}
	}
	if a.name == "" {
		return nil
	}
	u, err := a.observe(h)
	if err != nil {
		return err
	}
	r.Set("status", u.properties)
	if a.masked.Set && a.masked.Value != (u.fileState == "masked") {
		if err := a.apply(h, r, map[bool]string{true: "mask", false: "unmask"}[a.masked.Value]); err != nil {
			return err
		}
		if u, err = a.observe(h); err != nil { // a mask hides whether the unit is enabled
			return err
		}
	}
	verbs, err := a.plan(u)
	if err == nil {
		err = a.apply(h, r, verbs...)
	}
	if err != nil {
		return err
	}
	if a.state != "" && u.offline {
		r.Warn("Target is a chroot or systemd is offline. This can lead to false positives or prevent the init system tools from working.")
	}
	report(r, a.name, a.state, a.enabled)
	return nil
}

func (a *systemd) apply(h *sdk.Host, r *sdk.Result, verbs ...string) error {
	for _, verb := range verbs {
		if !h.Check {
			if _, err := tool.Output(h, "Unable to "+verb+" service "+a.name, a.systemctl(verb, "--", a.name)); err != nil {
				return err
			}
		}
		r.Changed = true
	}
	return nil
}

// A unit is what systemctl says of one.
type unit struct {
	properties abi.Dict // none if systemd does not answer
	offline    bool     // systemctl ignores requests, as in a chroot
	complaint  string   // why there are no properties otherwise
	fileState  string   // the answer to is-enabled
	script     script   // of the same name
}

func (a *systemd) observe(h *sdk.Host) (unit, error) {
	show, state := a.systemctl("show", "--", a.name), a.systemctl("is-enabled", "--", a.name)
	survey := tool.Script(surveyScript, strings.TrimSuffix(a.name, ".service"), "default")
	if err := h.Do(show, state, survey); err != nil {
		return unit{}, err
	}
	if show.Status == 127 {
		return unit{}, sdk.Errorf(`Failed to find required executable "systemctl"`).Fix("use the action service where there is no systemd")
	}
	u := unit{properties: parseProperties(show.Stdout), complaint: strings.TrimSpace(show.Stderr), script: parseSurvey(survey.Stdout)}
	u.offline = len(u.properties) == 0 && strings.Contains(strings.ToLower(show.Stdout+show.Stderr), "ignoring")
	if words := strings.Fields(state.Stdout); len(words) > 0 {
		u.fileState = words[len(words)-1]
	}
	return u, nil
}

// parseProperties reads systemctl show, where a command in braces may span lines.
func parseProperties(output string) abi.Dict {
	properties := abi.Dict{}
	for lines := tool.Lines(output); len(lines) > 0; lines = lines[1:] {
		name, text, ok := strings.Cut(lines[0], "=")
		for strings.HasPrefix(name, "Exec") && strings.HasPrefix(text, "{") && !strings.HasSuffix(text, "}") && len(lines) > 1 {
			lines = lines[1:]
			text += "\n" + lines[0]
		}
		if ok {
			properties = append(properties, abi.Pair{Key: name, Value: strings.TrimSpace(text)})
		}
	}
	return properties
}

// plan returns the verbs for systemctl that enable the unit and set its state.
func (a *systemd) plan(u unit) (verbs []string, _ error) {
	load, _ := u.properties.At("LoadState").(string)
	known := load != "" && load != "not-found" || load == "" && u.fileState != "" && u.fileState != "not-found"
	switch loadError, failed := u.properties.Get("LoadError"); {
	case !a.enabled.Set && a.state == "":
		return nil, nil
	case !known && !u.script.exists:
		return nil, notFound(a.name)
	case known && failed && load != "masked":
		return nil, sdk.Errorf("Error loading unit file '%s': %s", a.name, loadError)
	}
	// The other states that is-enabled accepts don't last, or belong to another unit.
	enabled := slices.Contains([]string{"enabled", "static", "generated", "transient"}, u.fileState) ||
		u.fileState == "" && a.scope == "system" && u.script.enabled
	if a.enabled.Set && a.enabled.Value != enabled {
		verbs = append(verbs, map[bool]string{true: "enable", false: "disable"}[a.enabled.Value])
	}
	active, answered := u.properties.At("ActiveState").(string)
	if a.state == "" || u.offline {
		return verbs, nil
	} else if !answered {
		return nil, sdk.Errorf("Service is in unknown state: %s", u.complaint)
	}
	running := active == "active" || active == "activating" || active == "reloading" || active == "deactivating" && a.state == "stopped"
	verb := verbFor(a.state, running)
	return append(verbs, tool.Flag(verb != "", verb)...), nil
}
