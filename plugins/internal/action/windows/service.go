package windows

import (
	_ "embed"
	"strings"

	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

//go:embed service.ps1
var serviceScript string

type service struct {
	name, state                                   string
	path, startMode, errorControl, kind, username string
	displayName, sidType                          string
	onFailure                                     recoveryOptions
	description, group, password                  sdk.Optional[string]
	interactive                                   sdk.Optional[bool]
	dependencies, privileges                      sdk.Optional[[]string]
	dependencyAction, updatePassword              string
	force                                         bool
}

func (a *service) Declare(s *sdk.Spec) {
	s.Doc("Starts, stops, configures, creates or removes a Windows service. What is not given stays as it is. It has never met real Windows.")
	s.Platform(abi.Windows)
	s.CheckMode()
	s.String(&a.name, "name", "The service's name, or its display name.").Required()
	s.String(&a.state, "state", "restarted always acts, the others only if need be.").Choices("absent", "paused", "restarted", "started", "stopped")
	s.Bool(&a.force, "force_dependent_services", "To stop or restart it, do so to the services that depend on it too.")
	s.Path(&a.path, "path", "Its command line. With this, a missing service is created.")
	s.String(&a.startMode, "start_mode", "When it starts. A new service has auto.").Choices("auto", "delayed", "disabled", "manual")
	s.String(&a.displayName, "display_name", "The name that people see.")
	sdk.Opt(s.String, &a.description, "description", "What it is for.")
	sdk.Opt(s.Strings, &a.dependencies, "dependencies", "The services that it needs. A name with a leading + is a load order group's.")
	s.String(&a.dependencyAction, "dependency_action", "What to do with dependencies.").Default("set").Choices("add", "remove", "set")
	s.String(&a.username, "username", "The account that it runs as. A name without a domain is a local one. A new service has LocalSystem.")
	sdk.Opt(s.String, &a.password, "password", "That account's password.").NoLog()
	s.String(&a.updatePassword, "update_password", "on_create sets the password only along with a new account.").Default("on_create").Choices("always", "on_create")
	sdk.Opt(s.Bool, &a.interactive, "desktop_interact", "Whether it may use the desktop, which only LocalSystem can.")
	s.String(&a.errorControl, "error_control", "What a failure to start at boot leads to.").Choices("critical", "ignore", "normal", "severe")
	sdk.Opt(s.String, &a.group, "load_order_group", "The group that it is loaded with.")
	s.String(&a.kind, "service_type", "Whether it shares its process, and whether each user has one.").
		Choices("user_own_process", "user_share_process", ownProcess, "win32_share_process")
	sdk.Opt(s.Strings, &a.privileges, "required_privileges", "The only privileges that its process gets, such as SeChangeNotifyPrivilege. An empty list lifts that limit.")
	s.String(&a.sidType, "sid_info", "Whether its token has the service's own SID.").Choices("none", "restricted", "unrestricted")
	a.onFailure.declare(s)
	s.Refuse("set PreshutdownTimeout in the service's registry key", "pre_shutdown_timeout_ms", "pre_shutdown_timeout")
	s.RequiredIf("password", nil, "username")
	s.Returns("exists", "Whether there is such a service.")
	s.Returns("state", "running, stopped or paused, or one on its way, such as start_pending.")
	s.Returns("name", "Also display_name, description, path, start_mode, username, desktop_interact, dependencies, depended_by and can_pause_and_continue.")
}

func (a *service) Run(h *sdk.Host, r *sdk.Result) error {
	if strings.TrimSpace(a.name) == "" {
		return sdk.Errorf("the service's name is empty").Fix("check the variables that it is made of")
	}
	before, err := a.observe(h, a.name)
	if err != nil {
		return err
	}
	c, err := a.plan(before)
	after := before
	if err == nil && len(c.steps) > 0 {
		if h.Check {
			after, r.Changed = c.after, true
		} else {
			after, err = a.apply(h, r, c)
		}
	}
	if err != nil {
		return err
	}
	if r.Changed && h.Diff {
		r.Diff(c.after.name, before.describe(), after.describe())
	}
	r.Dict = append(r.Dict, after.describe()...)
	return nil
}

func (a *service) observe(h *sdk.Host, name string) (installed, error) {
	answer, err := ask(h, serviceScript, "Name", name, "Do", "describe", "Settle", a.state != "")
	return parseService(answer), err
}

// apply takes the steps, and then looks whether they had their effect.
func (a *service) apply(h *sdk.Host, r *sdk.Result, c change) (installed, error) {
	name := c.after.name
	for _, step := range c.steps {
		if err := a.take(h, r, name, step); err != nil {
			return installed{}, err
		}
	}
	after, err := a.observe(h, name)
	switch {
	case err != nil:
	case !c.after.exists && after.exists:
		r.Warn("%s is marked for deletion, and stays until every program that has it open has closed it", name)
	case c.after.exists && (!after.exists || len(after.reconfigure(c.after)) > 0 || !after.runsAs(c.after.username)):
		err = sdk.Errorf("%s did not take its new settings: it has %v", name, after.describe()).Fix("look for a policy or a program that sets them too")
	}
	return after, err
}

func (a *service) take(h *sdk.Host, r *sdk.Result, name string, s step) error {
	if s.sc != nil {
		return tool.Apply(h, r, "sc.exe "+s.verb+" "+name, &abi.Exec{Argv: append([]string{"sc.exe", s.verb, name}, s.sc...)})
	}
	return h.Apply(r, &abi.PowerShell{Script: serviceScript, Params: abi.DictOf("Name", name, "Do", s.verb, "Force", a.force, "Account", s.account)})
}
