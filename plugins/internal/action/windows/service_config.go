package windows

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drover-run/drover/sdk/abi"
)

// installed is a service as Windows has it. Its words are those of win_service.
type installed struct {
	exists                                    bool
	name, state                               string
	displayName, description, path, startMode string
	username, errorControl, group, kind       string
	interactive, canPause                     bool
	dependencies, dependents, privileges      []string
	sidType                                   string
	recovery                                  recovery
	computer                                  string // the target's name
}

const (
	ownProcess  = "win32_own_process"
	localSystem = "LocalSystem"
)

// parseService reads what service.ps1 found. The numbers are CreateService's.
func parseService(answer abi.Dict) installed {
	if answer == nil {
		return installed{}
	}
	const interactive = 0x100
	text := func(key string) string { return field[string](answer, key) }
	word := func(key string, words ...string) string {
		if n := field[int](answer, key); n >= 0 && n < len(words) {
			return words[n]
		}
		return "unknown"
	}
	kind := field[int](answer, "Type")
	s := installed{
		exists: true, name: text("Name"), displayName: text("DisplayName"), description: text("Description"),
		path: text("ImagePath"), username: text("ObjectName"), group: text("Group"), computer: text("Computer"),
		state:        word("Status", "unknown", "stopped", "start_pending", "stop_pending", "running", "continue_pending", "pause_pending", "paused"),
		startMode:    word("Start", "boot", "system", "auto", "manual", "disabled"),
		errorControl: word("ErrorControl", "ignore", "normal", "severe", "critical"),
		kind:         map[int]string{0x10: ownProcess, 0x20: "win32_share_process", 0x50: "user_own_process", 0x60: "user_share_process"}[kind&^interactive],
		interactive:  kind&interactive != 0,
		canPause:     field[bool](answer, "CanPauseAndContinue"),
		dependencies: texts(answer, "DependOnService"), dependents: texts(answer, "DependentServices"),
		privileges: texts(answer, "RequiredPrivileges"), sidType: word("ServiceSidType", "none", "unrestricted", "unknown", "restricted"),
		recovery: parseRecovery(answer),
	}
	if s.startMode == "auto" && field[int](answer, "DelayedAutostart") != 0 {
		s.startMode = "delayed"
	}
	for _, group := range texts(answer, "DependOnGroup") {
		s.dependencies = append(s.dependencies, "+"+group)
	}
	return s
}

func (s installed) describe() abi.Dict {
	if !s.exists {
		return abi.DictOf("exists", false)
	}
	return append(abi.DictOf("exists", true, "name", s.name, "state", s.state, "display_name", s.displayName, "description", s.description,
		"path", s.path, "start_mode", s.startMode, "username", s.username, "desktop_interact", s.interactive,
		"error_control", s.errorControl, "load_order_group", s.group, "service_type", s.kind,
		"dependencies", s.dependencies, "depended_by", s.dependents, "can_pause_and_continue", s.canPause,
		"required_privileges", s.privileges, "sid_info", s.sidType), s.recovery.describe()...)
}

// options returns each setting but the account, as the call of sc.exe that makes it.
func (s installed) options() []step {
	sc := func(verb string, args ...string) step { return step{verb: verb, sc: args} }
	kind := sc("config", "type=", strings.NewReplacer("win32_", "", "_process", "", "_", "").Replace(s.kind))
	if s.interactive {
		kind.sc = append([]string{"type=", "interact"}, kind.sc...)
	}
	return append([]step{
		sc("config", "binpath=", s.path),
		kind,
		sc("config", "start=", cmp.Or(map[string]string{"manual": "demand", "delayed": "delayed-auto"}[s.startMode], s.startMode)),
		sc("config", "error=", s.errorControl),
		sc("config", "displayname=", s.displayName),
		sc("config", "group=", s.group),
		sc("config", "depend=", cmp.Or(strings.Join(s.dependencies, "/"), "/")),
		sc("description", s.description),
		sc("privs", cmp.Or(strings.Join(s.privileges, "/"), "/")),
		sc("sidtype", cmp.Or(s.sidType, "none")),
	}, s.recovery.options()...)
}

// reconfigure returns the steps that give s the settings of want, but for its account.
func (s installed) reconfigure(want installed) (steps []step) {
	have := s.options()
	for i, option := range want.options() {
		switch last := len(steps) - 1; {
		case slices.Equal(option.sc, have[i].sc):
		case last >= 0 && steps[last].verb == option.verb:
			steps[last].sc = append(steps[last].sc, option.sc...)
		default:
			steps = append(steps, option)
		}
	}
	if !s.exists {
		// With its account from the start, no failure leaves it to run as LocalSystem.
		steps[0] = step{verb: "create", sc: append(steps[0].sc, "obj=", want.username)}
	}
	return steps
}

func (s installed) runsAs(name string) bool {
	return strings.EqualFold(s.account(s.username), s.account(name))
}

// account returns the name by which the service manager knows an account.
func (s installed) account(name string) string {
	domain, user, qualified := strings.Cut(name, `\`)
	if !qualified {
		domain, user = ".", name
	}
	local := domain == "." || strings.EqualFold(domain, s.computer)
	if local || strings.EqualFold(domain, "NT AUTHORITY") {
		switch strings.ReplaceAll(strings.ToLower(user), " ", "") {
		case "system", "localsystem":
			return localSystem
		case "localservice":
			return `NT AUTHORITY\LocalService`
		case "networkservice":
			return `NT AUTHORITY\NetworkService`
		}
	}
	if local && !strings.Contains(user, "@") {
		return `.\` + user
	}
	return name
}
