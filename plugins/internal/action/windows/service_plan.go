package windows

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A step is one call of sc.exe, or of service.ps1.
type step struct {
	verb    string
	sc      []string // sc.exe's arguments after the service's name; nil for the script
	account abi.Dict // for the script, since no password may be on a command line
}

// A change is what is to be done to a service, and what it will be then.
type change struct {
	steps []step
	after installed
}

func (a *service) plan(found installed) (change, error) {
	switch {
	case a.state == "absent":
		return removal(found), nil
	case !found.exists && a.path == "" && a.onlyAsks():
		return change{}, nil
	case !found.exists && a.path == "":
		return change{}, sdk.Errorf("Service '%s' is not installed, need to set 'path' to create a new service", a.name)
	}
	want, err := a.wanted(found)
	if err != nil {
		return change{}, err
	}
	verb, err := transition(want, a.state)
	if err != nil {
		return change{}, err
	}
	c := change{steps: found.reconfigure(want), after: want}
	newAccount := found.exists && want.username != found.username
	if newAccount || a.password.Set && (!found.exists || a.updatePassword == "always") {
		// An interactive service must be LocalSystem's at every moment.
		at := len(c.steps)
		if found.exists && want.interactive {
			at = 0
		}
		c.steps = slices.Insert(c.steps, at, a.logOn(want.username))
	}
	if verb != "" {
		c.steps = append(c.steps, step{verb: verb})
		c.after.state = cmp.Or(map[string]string{"stop": "stopped", "pause": "paused"}[verb], "running")
	}
	return c, nil
}

func (a *service) onlyAsks() bool {
	return a.state+a.startMode+a.errorControl+a.kind+a.username+a.displayName+a.sidType == "" && !a.onFailure.given() && !a.privileges.Set &&
		!a.description.Set && !a.group.Set && !a.interactive.Set && !a.dependencies.Set
}

func removal(found installed) change {
	c := change{after: installed{name: found.name}}
	if !found.exists {
		return c
	}
	if found.state != "stopped" {
		c.steps = append(c.steps, step{verb: "stop"})
	}
	c.steps = append(c.steps, step{verb: "delete", sc: []string{}})
	return c
}

// wanted returns s with the settings that the task gives.
func (a *service) wanted(s installed) (installed, error) {
	if !s.exists {
		s = installed{exists: true, name: a.name, displayName: a.name, state: "stopped",
			startMode: "auto", username: localSystem, errorControl: "normal", kind: ownProcess, sidType: "none"}
	}
	if s.kind == "" && (a.kind != "" || a.interactive.Value) {
		return s, sdk.Errorf("%s is a driver or one user's instance of a service, whose type cannot be changed", s.name).Fix("remove service_type and desktop_interact")
	}
	s.path, s.displayName, s.kind = cmp.Or(a.path, s.path), cmp.Or(a.displayName, s.displayName), cmp.Or(a.kind, s.kind)
	s.startMode, s.errorControl = cmp.Or(a.startMode, s.startMode), cmp.Or(a.errorControl, s.errorControl)
	s.description, s.group, s.interactive = or(a.description, s.description), or(a.group, s.group), or(a.interactive, s.interactive)
	if a.dependencies.Set {
		s.dependencies = amend(s.dependencies, a.dependencyAction, a.dependencies.Value)
	}
	if a.privileges.Set {
		s.privileges = amend(s.privileges, "set", a.privileges.Value)
	}
	s.sidType = cmp.Or(a.sidType, s.sidType)
	if a.username != "" && !s.runsAs(a.username) {
		s.username = s.account(a.username)
	}
	if s.interactive && !s.runsAs(localSystem) {
		return s, sdk.Errorf("%s cannot use the desktop as %s", s.name, s.username).Fix(`set "desktop_interact: false", or "username: LocalSystem"`)
	}
	var err error
	s.recovery, err = a.onFailure.wanted(s.recovery)
	return s, err
}

func or[T any](given sdk.Optional[T], otherwise T) T {
	if given.Set {
		return given.Value
	}
	return otherwise
}

// amend applies a dependency_action to a list of names. Neither order nor case makes a difference.
func amend(have []string, action string, names []string) []string {
	among := func(list []string, name string) bool {
		return slices.ContainsFunc(list, func(other string) bool { return strings.EqualFold(name, other) })
	}
	list := slices.DeleteFunc(slices.Clone(have), func(name string) bool {
		return action == "set" && !among(names, name) || action == "remove" && among(names, name)
	})
	for _, name := range names {
		if action != "remove" && name != "" && !among(list, name) {
			list = append(list, name)
		}
	}
	return list
}

// logOn sets an account. A built-in one needs an empty password, and a virtual or
// managed one needs none.
func (a *service) logOn(username string) step {
	account := abi.DictOf("StartName", username)
	if a.password.Set || username == localSystem || strings.HasPrefix(username, `NT AUTHORITY\`) {
		account.Set("StartPassword", a.password.Value)
	}
	return step{verb: "account", account: account}
}

// transition returns what brings a service to a state, or "" if it is there.
func transition(s installed, state string) (string, error) {
	switch {
	case state == "" || state == s.state || state == "started" && s.state == "running":
		return "", nil
	case state == "stopped":
		return "stop", nil
	case state == "paused" && s.state == "stopped":
		return "", sdk.Errorf("%s is stopped, so it cannot be paused", s.name).Fix("start it first")
	case state == "paused" && !s.canPause:
		return "", sdk.Errorf("%s does not support being paused", s.name).Fix("stop it instead")
	case state == "paused":
		return "pause", nil
	case state == "started" && s.state == "paused":
		return "resume", nil
	case s.startMode == "disabled":
		// A restart would stop it, and only then fail.
		return "", sdk.Errorf("%s is disabled, so it cannot be %s", s.name, state).Fix("give it another start_mode")
	case state == "restarted" && s.state != "stopped":
		return "restart", nil
	}
	return "start", nil
}
