package service

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type systemd struct {
	name                           sdk.Optional[string]
	unit                           string // the name, with the target's variables expanded
	state, scope                   string
	enabled, masked                sdk.Optional[bool]
	reload, reexec, force, noBlock bool
}

func (a *systemd) Declare(s *sdk.Spec) {
	s.Doc("Starts, stops, enables and masks a systemd unit. With only a name, it returns the unit's properties.")
	s.CheckMode()
	sdk.Opt(s.String, &a.name, "name", "The unit. Without an ending it is a service.").Aliases("service", "unit")
	s.String(&a.state, "state", stateDoc).Choices("reloaded", "restarted", "started", "stopped")
	sdk.Opt(s.Bool, &a.enabled, "enabled", "Whether it starts at boot.")
	sdk.Opt(s.Bool, &a.masked, "masked", "Whether it is kept from starting at all.")
	s.Bool(&a.reload, "daemon_reload", "Have systemd read its unit files again first. That does not count as a change.").Aliases("daemon-reload")
	s.Bool(&a.reexec, "daemon_reexec", "Have systemd restart itself first. That does not count as a change.").Aliases("daemon-reexec")
	s.String(&a.scope, "scope", "Whose units: the system's, this user's, or every user's.").Choices("system", "user", "global").Default("system")
	s.Bool(&a.force, "force", "Replace links that are in the way.")
	s.Bool(&a.noBlock, "no_block", "Queue the job, and don't wait for it.")
	for _, name := range []string{"state", "enabled", "masked"} {
		s.RequiredIf(name, nil, "name")
	}
	s.Returns("status", "The unit's properties before any change, from systemctl show.")
	s.Returns("state", "started or stopped.")
	s.Returns("enabled", "Whether it starts at boot.")
}

func (a *systemd) systemctl(args ...string) *abi.Exec {
	return tool.Script(`[ "$1" = --user ] && export XDG_RUNTIME_DIR="${XDG_RUNTIME_DIR:-/run/user/$(id -u)}"; exec systemctl "$@"`,
		append(a.options(), args...)...)
}

func (a *systemd) options() []string {
	return slices.Concat(tool.Flag(a.scope != "system", "--"+a.scope), tool.Flag(a.noBlock, "--no-block"), tool.Flag(a.force, "--force"))
}

// change is systemctl for a verb that changes something. A plan follows only the system's units.
func (a *systemd) change(args ...string) *abi.Exec {
	run := a.systemctl(args...)
	if a.scope != "system" {
		return run
	}
	shown := slices.DeleteFunc(slices.Clone(args), func(word string) bool { return word == "--" })
	return tool.Intend(run, slices.Concat([]string{"systemctl"}, a.options(), shown)...)
}

// query is systemctl for a verb that only reads.
func (a *systemd) query(args ...string) *abi.Exec {
	run := a.systemctl(args...)
	run.ReadOnly = true
	return run
}

func (a *systemd) Run(h *sdk.Host, r *sdk.Result) (err error) {
	if a.unit, err = files.Expand(h, a.name.Value); err != nil {
		return err
	} else if strings.ContainsAny(a.unit, "*?[") {
		return sdk.Errorf("This module does not currently support using glob patterns, found one in service name: %s", a.unit).Fix("loop over the names")
	}
	if err := a.refresh(h, r); err != nil {
		return err
	}
	if a.unit == "" {
		if r.Set("name", nil); a.name.Set {
			r.Set("name", "")
		}
		r.Set("status", abi.Dict{})
		return nil
	}
	u, err := a.observe(h, r)
	if err != nil {
		return err
	}
	future, err := a.foresee(h, &u)
	if err != nil {
		return err
	}
	mask, err := a.planMask(u)
	if err != nil {
		return err
	}
	file := a.isEnabled() // a mask hides whether the unit is enabled
	if err := a.apply(h, future, mask, file); err != nil {
		return err
	}
	if len(mask) > 0 && !h.Check && !h.Plan { // those have only the earlier answer
		u.file = parseUnitFile(file)
	}
	verbs, err := a.plan(u)
	if err == nil {
		err = a.apply(h, future, verbs)
	} else if u.known {
		r.Set("status", u.properties)
	}
	if err != nil {
		return err
	}
	r.Changed = len(mask)+len(verbs) > 0
	r.Set("status", u.properties)
	report(r, a.name.Value, a.state, a.enabled)
	if a.state != "" && len(u.properties) == 0 {
		r.Set("state", a.state)
		r.Warn("%s was not %s, since the target is a chroot or systemd is offline", a.unit, a.state)
	}
	return nil
}

// refresh has systemd reload or restart itself. In a chroot there is none to do so.
func (a *systemd) refresh(h *sdk.Host, r *sdk.Result) error {
	for _, verb := range slices.Concat(tool.Flag(a.reload, "daemon-reload"), tool.Flag(a.reexec, "daemon-reexec")) {
		if err := tool.Apply(h, nil, "failure during "+verb, a.change(verb)); err != nil {
			if said, _ := tool.Output(h, "", tool.QueryScript(surveyScript, "")); !parseSurvey(said).chroot { // the first failure is the one to tell
				return err
			}
			r.Warn("going on, since the target is a chroot or systemd is offline: %s", err.Error())
		}
	}
	return nil
}

// apply passes each verb to systemctl, as far as the first that fails. The
// observations share a verb's round trip.
func (a *systemd) apply(h *sdk.Host, future *future, verbs []string, observations ...abi.Op) error {
	for _, verb := range verbs {
		run := a.change(verb, "--", a.unit)
		if err := h.Apply(nil, append([]abi.Op{run}, observations...)...); err != nil {
			return err
		}
		if err := tool.Failure("Unable to "+verb+" service "+a.unit, run); err != nil {
			return err
		}
		if err := future.foretell(verb); err != nil {
			return err
		}
	}
	return nil
}

// planMask returns the verb that masks or unmasks the unit, if one is needed.
func (a *systemd) planMask(u unit) ([]string, error) {
	if cause := u.property("LoadError"); cause != "" && u.known && u.property("LoadState") != "masked" {
		return nil, sdk.Errorf("Error loading unit file '%s': %s", a.unit, cause).Fix("systemd-analyze verify shows what is wrong with it")
	}
	return tool.Flag(a.masked.Set && a.masked.Value != (u.file.state == "masked"), either(a.masked.Value, "mask", "unmask")), nil
}

// plan returns the verbs that enable the unit and set its state.
func (a *systemd) plan(u unit) ([]string, error) {
	if (a.enabled.Set || a.state != "") && !u.known && !u.script.exists {
		return nil, notFound(a.unit)
	}
	verbs := tool.Flag(a.enabled.Set && a.enabled.Value != u.enabled(), either(a.enabled.Value, "enable", "disable"))
	active := u.property("ActiveState")
	if a.state == "" || active == "" && u.offline {
		return verbs, nil
	} else if active == "" {
		return nil, sdk.Errorf("Service is in unknown state: %s", u.complaint)
	}
	running := active == "active" || active == "activating" || active == "reloading" || active == "deactivating" && a.state == "stopped"
	verb := verbFor(a.state, running)
	return append(verbs, tool.Flag(verb != "", verb)...), nil
}
