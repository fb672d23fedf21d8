// Package service holds the actions on services, whatever starts them.
package service

import (
	"strings"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

const systemdAction = "ansible.builtin.systemd_service"

// Plugins lists this package's plugins, for a module to register.
var Plugins = []sdk.Plugin{
	sdk.Action[service]("ansible.builtin.service"),
	sdk.Action[systemd](systemdAction, "ansible.builtin.systemd"),
	sdk.Action[serviceFacts]("ansible.builtin.service_facts"),
}

type service struct {
	name, state, use             string
	arguments, pattern, runlevel string
	sleep                        int
	enabled                      sdk.Optional[bool]
	others                       abi.Dict
}

const stateDoc = "started and stopped act only if need be. restarted and reloaded always do, and start what is not running."

func (a *service) Declare(s *sdk.Spec) {
	s.Doc("Starts, stops and enables a service, through systemd, a SysV script or OpenRC. " +
		"Under systemd it takes the arguments of systemd_service too. A booted systemd, chkconfig and OpenRC are untried.")
	s.CheckMode()
	s.String(&a.name, "name", "The service.")
	s.String(&a.state, "state", stateDoc).Choices("reloaded", "restarted", "started", "stopped")
	sdk.Opt(s.Bool, &a.enabled, "enabled", "Whether it starts at boot.")
	s.String(&a.arguments, "arguments", "More arguments for its script.").Aliases("args")
	s.String(&a.pattern, "pattern", "Text in the list of processes that shows it running, for a script without a status.")
	s.String(&a.runlevel, "runlevel", "The OpenRC runlevel in which it is enabled, if not default.")
	s.Int(&a.sleep, "sleep", "Seconds between stopping and starting a script that is restarted.")
	s.String(&a.use, "use", "The manager: auto, systemd, or sysvinit, openrc or service for scripts.").Default("auto")
	s.Others(&a.others)
	s.Returns("name", "The service.")
	s.Returns("state", "started or stopped.")
	s.Returns("enabled", "Whether it starts at boot.")
}

func (a *service) Run(h *sdk.Host, r *sdk.Result) error {
	switch manager := abi.ShortName(strings.ToLower(a.use)); manager {
	case "systemd", "systemd_service":
		return a.forward(h, r)
	case "auto":
		fact, _ := h.Fact("service_mgr").(string)
		if fact == "systemd" {
			return a.forward(h, r)
		}
	case "sysvinit", "openrc", "service":
	default:
		return sdk.Errorf("use: %s is not supported", a.use).Fix("use auto, systemd, sysvinit or openrc")
	}
	found, err := a.observe(h)
	switch {
	case err != nil:
		return err
	case found.systemd && abi.ShortName(a.use) != "sysvinit":
		return a.forward(h, r)
	case len(a.others) > 0:
		return sdk.Errorf("Unsupported parameters for (service) module: %s", a.others[0].Key).Fix("it is for systemd, which does not run this target")
	case a.name == "":
		return sdk.Errorf("missing required arguments: name")
	case a.state == "" && !a.enabled.Set:
		return sdk.Errorf("one of the following is required: state, enabled")
	}
	return a.runScript(h, r, found)
}

func (a *service) forward(h *sdk.Host, r *sdk.Result) error {
	for _, unused := range []struct {
		name  string
		given bool
	}{{"arguments", a.arguments != ""}, {"pattern", a.pattern != ""}, {"runlevel", a.runlevel != ""}, {"sleep", a.sleep != 0}} {
		if unused.given {
			r.Warn(`Ignoring "%s" as it is not used in "systemd"`, unused.name)
		}
	}
	args := a.others
	for _, arg := range [][2]string{{"name", a.name}, {"state", a.state}} {
		if arg[1] != "" {
			args.Set(arg[0], arg[1])
		}
	}
	if a.enabled.Set {
		args.Set("enabled", a.enabled.Value)
	}
	return h.Forward(r, systemdAction, args)
}

// verbFor returns what brings a service to a state, or "" if it is there.
func verbFor(state string, running bool) string {
	switch {
	case state == "" || state == "started" && running || state == "stopped" && !running:
		return ""
	case state == "stopped":
		return "stop"
	case !running:
		return "start"
	}
	return strings.TrimSuffix(state, "ed")
}

// report sets the keys that every manager returns.
func report(r *sdk.Result, name, state string, enabled sdk.Optional[bool]) {
	r.Set("name", name)
	if enabled.Set {
		r.Set("enabled", enabled.Value)
	}
	if state == "stopped" {
		r.Set("state", state)
	} else if state != "" {
		r.Set("state", "started")
	}
}

func notFound(name string) error {
	return sdk.Errorf("Could not find the requested service %s: host", name).Fix("check its name, and that its package is installed")
}
