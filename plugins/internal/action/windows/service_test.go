package windows

import (
	"fmt"
	"strings"
	"testing"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

func given[T any](v T) sdk.Optional[T] { return sdk.Optional[T]{Value: v, Set: true} }

func TestServicePlan(t *testing.T) {
	// found is a running service, with alternating keys and values changed.
	found := func(changes ...any) installed {
		answer := abi.DictOf("Name", "app", "DisplayName", "App", "ImagePath", `C:\app.exe`, "ObjectName", "LocalSystem", "Computer", "WEB1",
			"Type", 0x10, "Status", 4, "Start", 2, "ErrorControl", 1, "DependOnService", []any{"Tcpip", "Afd"}, "DependOnGroup", []any{nil})
		for _, pair := range abi.DictOf(changes...) {
			answer.Set(pair.Key.(string), pair.Value)
		}
		return parseService(answer)
	}
	var restartsOnce []any // after a minute, and counts for a day
	for _, octet := range []byte("\x80\x51\x01\x00" + "\x00\x00\x00\x00\x00\x00\x00\x00" + "\x01\x00\x00\x00\x14\x00\x00\x00" + "\x01\x00\x00\x00\x60\xea\x00\x00") {
		restartsOnce = append(restartsOnce, int(octet))
	}
	restart := abi.DictOf("type", "restart", "delay", "60000")
	actions := func(reset any, items ...any) service {
		return service{onFailure: recoveryOptions{actions: given(items), reset: reset}}
	}
	needs := func(action string, names ...string) service {
		return service{dependencyAction: action, dependencies: given(names)}
	}
	for name, tc := range map[string]struct {
		task  service
		found installed
		want  string
	}{
		"only asks":               {service{}, installed{}, ""},
		"needs a path to create":  {service{state: "started"}, installed{}, "error: is not installed"},
		"creates and starts":      {service{path: "a b", state: "started", description: given("d")}, installed{}, "create binpath=|a b|type=|own|start=|auto|error=|normal|displayname=|app|obj=|LocalSystem; description d; start"},
		"creates with a password": {service{path: "a", kind: "user_share_process", username: "u", password: given("p")}, installed{}, `create binpath=|a|type=|usershare|start=|auto|error=|normal|displayname=|app|obj=|.\u; account [{StartName .\u} {StartPassword p}]`},
		"leaves what is right":    {service{state: "started", startMode: "auto", username: `NT AUTHORITY\SYSTEM`, sidType: "none"}, found(), ""},
		"stops before removing":   {service{state: "absent"}, found(), "stop; delete"},
		"removes nothing":         {service{state: "absent"}, installed{}, ""},

		"restarts":                   {service{state: "restarted"}, found(), "restart"},
		"restarts by starting":       {service{state: "restarted"}, found("Status", 1), "start"},
		"resumes":                    {service{state: "started"}, found("Status", 7), "resume"},
		"pauses":                     {service{state: "paused"}, found("CanPauseAndContinue", true), "pause"},
		"cannot pause":               {service{state: "paused"}, found(), "error: does not support"},
		"enables before it starts":   {service{state: "started", startMode: "manual"}, found("Status", 1, "Start", 4), "config start=|demand; start"},
		"keeps a disabled one going": {service{state: "restarted"}, found("Start", 4), "error: is disabled"},
		"tells delayed from auto":    {service{startMode: "auto"}, found("DelayedAutostart", 1), "config start=|auto"},

		"ignores order and case": {needs("set", "afd", "TCPIP"), found(), ""},
		"adds a dependency":      {needs("add", "+Net"), found(), "config depend=|Tcpip/Afd/+Net"},
		"removes a dependency":   {needs("remove", "tcpip"), found(), "config depend=|Afd"},
		"clears dependencies":    {needs("set"), found(), "config depend=|/"},
		"limits its token":       {service{privileges: given([]string{"SeA", "SeB"}), sidType: "restricted"}, found(), "privs SeA/SeB; sidtype restricted"},

		"knows a local account":       {service{username: `web1\U`, password: given("p")}, found("ObjectName", `.\u`), ""},
		"always sets a password":      {service{username: "u", password: given("p"), updatePassword: "always"}, found("ObjectName", `.\u`), `account [{StartName .\u} {StartPassword p}]`},
		"gives a managed one none":    {service{username: `CORP\app$`}, found(), `account [{StartName CORP\app$}]`},
		"is LocalSystem's beforehand": {service{username: "SYSTEM", interactive: given(true)}, found("ObjectName", `.\u`), "account [{StartName LocalSystem} {StartPassword }]; config type=|interact|type=|own"},
		"keeps users off the desktop": {service{username: "u"}, found("Type", 0x110), "error: cannot use the desktop"},
		"leaves a driver's type":      {service{kind: ownProcess}, found("Type", 1), "error: is a driver"},

		"leaves its recovery":      {actions(86400, restart), found("FailureActions", restartsOnce), ""},
		"keeps the reset period":   {actions(nil, restart, abi.DictOf("type", "run_command"), abi.DictOf("type", "none")), found("FailureActions", restartsOnce), "failure reset=|86400|actions=|restart/60000/run/0//0"},
		"never resets":             {actions("0xFFFFFFFF", restart), found(), "failure reset=|INFINITE|actions=|restart/60000"},
		"clears its recovery":      {actions(nil), found("FailureActions", restartsOnce), "failure reset=|0|actions=|"},
		"needs an action to reset": {actions(5), found(), "error: only along with"},
		"refuses an unknown key":   {actions(nil, abi.DictOf("type", "none", "wait", 1)), found(), "error: item 1 of failure_actions: there is no key wait"},
		"refuses an unknown type":  {actions(nil, "restart"), found(), "error: its type must be"},
		"refuses a negative delay": {actions(nil, abi.DictOf("type", "none", "delay_ms", "-1")), found(), "error: delay_ms is -1"},
	} {
		tc.task.name = "app"
		c, err := tc.task.plan(tc.found)
		var steps []string
		for _, s := range c.steps {
			text := s.verb + " " + strings.Join(s.sc, "|")
			if s.account != nil {
				text += fmt.Sprint(s.account)
			}
			steps = append(steps, strings.TrimSpace(text))
		}
		if got := outcome(nil, err) + strings.Join(steps, "; "); !agrees(got, tc.want) {
			t.Errorf("%s:\n got %s\nwant %s", name, got, tc.want)
		}
	}
}
