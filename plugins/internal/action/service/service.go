// Package service holds the actions on services, whatever starts them.
package service

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/tool"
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
	runlevels                    []string
	daemonize                    bool
	sleep                        sdk.Optional[int]
	enabled                      sdk.Optional[bool]
	others                       abi.Dict
}

const stateDoc = "started and stopped act only if need be. restarted and reloaded always do, and start what is not running."

func (a *service) Declare(s *sdk.Spec) {
	s.Doc("Starts, stops and enables a service, through systemd, a SysV script or OpenRC. " +
		"Under systemd it takes the arguments of systemd_service too. chkconfig and insserv are untried.")
	s.CheckMode()
	s.String(&a.name, "name", "The service.")
	s.String(&a.state, "state", stateDoc).Choices("reloaded", "restarted", "started", "stopped")
	sdk.Opt(s.Bool, &a.enabled, "enabled", "Whether it starts at boot.")
	s.String(&a.arguments, "arguments", "More arguments for its script.").Aliases("args")
	s.String(&a.pattern, "pattern", "Text in the list of processes that shows it running, for a script without a status.")
	s.String(&a.runlevel, "runlevel", "The OpenRC runlevel in which it is enabled, if not default.")
	s.Strings(&a.runlevels, "runlevels", "The SysV runlevels in which it is enabled or disabled, if not the script's own.")
	s.Bool(&a.daemonize, "daemonize", "Has no effect: a daemon that keeps its script's outputs never holds up the task.")
	sdk.Opt(s.Int, &a.sleep, "sleep", "Seconds between stopping and starting a script that is restarted. With sysvinit it is 1 by default.")
	s.String(&a.use, "use", "The manager: auto, systemd, or sysvinit to run the script itself. Any other name takes the first of systemctl, rc-service and service.").Default("auto")
	s.Others(&a.others)
	s.Returns("name", "The service.")
	s.Returns("state", "started or stopped.")
	s.Returns("enabled", "Whether it starts at boot.")
	s.Returns("status", "Under systemd, the unit's properties. With sysvinit, what was run to enable it and to set its state.")
}

func isSystemd(manager string) bool { return manager == "systemd" || manager == "systemd_service" }

func (a *service) Run(h *sdk.Host, r *sdk.Result) error {
	manager := abi.ShortName(strings.ToLower(a.use))
	if manager == "auto" {
		manager, _ = h.Fact("service_mgr").(string)
	}
	if isSystemd(manager) {
		return a.forward(h, r)
	}
	said, err := tool.Output(h, "cannot find the service manager", tool.QueryScript(surveyScript, a.name))
	found := parseSurvey(said)
	switch manager = cmp.Or(manager, found.manager); {
	case err != nil:
		return err
	case isSystemd(manager):
		return a.forward(h, r)
	case len(a.others) > 0:
		return sdk.Errorf("Unsupported parameters for (service) module: %s", a.others[0].Key).Fix("it is for systemd, which does not manage this service")
	case a.name == "" || a.name[0] == '-':
		return sdk.Errorf("missing required arguments: name").Fix("give one that is not empty and does not begin with a dash")
	case a.state == "" && !a.enabled.Set:
		return sdk.Errorf("one of the following is required: state, enabled")
	}
	task := scriptTask{service: a, sysvinit: manager == "sysvinit"}
	if task.sysvinit {
		task.words, err = tool.Words(h, a.arguments)
	} else {
		task.words, err = sdk.Split(a.arguments)
	}
	if err != nil {
		return err
	}
	return task.run(h, r, found)
}

func (a *service) forward(h *sdk.Host, r *sdk.Result) error {
	for _, name := range slices.Concat(tool.Flag(a.arguments != "", "arguments"), tool.Flag(a.pattern != "", "pattern"),
		tool.Flag(a.runlevel != "", "runlevel"), tool.Flag(len(a.runlevels) > 0, "runlevels"), tool.Flag(a.sleep.Set, "sleep")) {
		r.Warn(`Ignoring "%s" as it is not used in "systemd"`, name)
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

func either(first bool, a, b string) string {
	if first {
		return a
	}
	return b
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
