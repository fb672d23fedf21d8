package service

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A script is what is known of a service that is a file in /etc/init.d.
type script struct {
	systemd  bool // it runs the machine, and all else here may be beside the point
	exists   bool
	enabler  string // rc-update, update-rc.d or chkconfig
	enabled  bool
	disabled bool // it has the links that stop it, so it is known to the enabler
	running  sdk.Optional[bool]
}

// surveyScript prints a word for each thing that is true of the service $1.
const surveyScript = `[ -e /run/systemd/system ] && echo systemd
[ -f "/etc/init.d/$1" ] && echo exists
for enabler in rc-update update-rc.d chkconfig; do command -v $enabler >/dev/null && echo $enabler && break; done
for link in /etc/rc?.d/S??"$1" "/etc/runlevels/$2/$1"; do [ -L "$link" ] && echo enabled; done
for link in /etc/rc?.d/K??"$1"; do [ -L "$link" ] && echo disabled; done
:`

// control passes a verb to the script. A daemon may keep the outputs that it was
// started with, so those are files, whose end nobody has to wait for.
const control = `name=$1; shift
[ -f "/etc/init.d/$name" ] || exit 4
if command -v rc-service >/dev/null; then set -- rc-service "$name" "$@"
elif command -v service >/dev/null; then set -- service "$name" "$@"
else set -- "/etc/init.d/$name" "$@"; fi
said=$(mktemp -d) && cd / || exit
"$@" >"$said/out" 2>"$said/err" </dev/null; status=$?
cat "$said/out"; cat "$said/err" >&2; rm -rf "$said"; exit $status`

func (a *service) control(verb string) (*abi.Exec, error) {
	var arguments []string
	var err error
	if a.arguments != "" {
		arguments, err = sdk.Split(a.arguments)
	}
	return tool.Script(control, append([]string{a.name, verb}, arguments...)...), err
}

func (a *service) observe(h *sdk.Host) (script, error) {
	survey := tool.Script(surveyScript, a.name, cmp.Or(a.runlevel, "default"))
	status, err := a.control("status")
	if err != nil {
		return script{}, err
	}
	if a.pattern != "" {
		status = tool.Script("ps -efww 2>/dev/null || ps")
	}
	ops := []abi.Op{survey}
	if a.state != "" {
		ops = append(ops, status)
	}
	if err := h.Do(ops...); err != nil {
		return script{}, err
	}
	found := parseSurvey(survey.Stdout)
	if found.running = readStatus(a.name, status.Status, status.Stdout); a.pattern != "" {
		found.running = sdk.Optional[bool]{Value: strings.Contains(status.Stdout, a.pattern), Set: status.Status == 0}
	}
	return found, nil
}

func parseSurvey(output string) script {
	words := strings.Fields(output)
	has := func(word string) bool { return slices.Contains(words, word) }
	s := script{systemd: has("systemd"), exists: has("exists"), enabled: has("enabled"), disabled: has("disabled")}
	for _, enabler := range []string{"rc-update", "update-rc.d", "chkconfig"} {
		if has(enabler) {
			s.enabler = enabler
		}
	}
	return s
}

// readStatus decides whether a service runs. The LSB gives the statuses a meaning,
// but many scripts exit with 0 and say in one line that the service is down.
func readStatus(name string, status int, output string) (running sdk.Optional[bool]) {
	said := strings.ReplaceAll(strings.ToLower(output), strings.ToLower(name), "")
	if strings.Count(said, "\n") > 1 {
		said = ""
	}
	has := func(text string) bool { return strings.Contains(said, text) }
	switch {
	case 1 <= status && status <= 4 || status == 69, has("stop"), has("run") && has("not "), has("dead"), has("crashed"), has("could not access pid"):
		running.Set = true
	case status == 0, has("run"), has("start") && !has("not "):
		running.Set, running.Value = true, true
	}
	return running
}

// A change is what it takes to bring a script's service to the wanted state.
type change struct {
	enable [][]string // commands
	verbs  []string   // for the script
}

func (a *service) plan(found script) (c change, err error) {
	if !found.exists {
		return c, notFound(a.name)
	}
	if on := a.enabled.Value; a.enabled.Set && on != found.enabled {
		either := func(yes, no string) string { return map[bool]string{true: yes, false: no}[on] }
		switch found.enabler {
		case "rc-update":
			c.enable = [][]string{{"rc-update", either("add", "delete"), a.name, cmp.Or(a.runlevel, "default")}}
		case "chkconfig":
			c.enable = [][]string{{"chkconfig", a.name, either("on", "off")}}
		case "update-rc.d":
			if on && !found.disabled {
				c.enable = [][]string{{"update-rc.d", a.name, "defaults"}}
			}
			c.enable = append(c.enable, []string{"update-rc.d", a.name, either("enable", "disable")})
		default:
			return c, sdk.Errorf("cannot enable or disable %s: the target has none of update-rc.d, chkconfig and rc-update", a.name)
		}
	}
	switch verb := verbFor(a.state, found.running.Value); {
	case a.state == "":
	case a.state == "restarted" && found.enabler == "rc-update" && a.sleep == 0:
		c.verbs = []string{"restart"} // OpenRC then brings back the services that depend on it
	case a.state == "restarted": // not every script knows the word
		c.verbs = []string{"stop", "start"}
	case !found.running.Set:
		return c, sdk.Errorf("failed determining service state, possible typo of service name?").Fix("give a pattern that finds its process")
	case verb != "":
		c.verbs = []string{verb}
	}
	return c, nil
}

func (a *service) runScript(h *sdk.Host, r *sdk.Result, found script) error {
	c, err := a.plan(found)
	if err != nil {
		return err
	}
	if !h.Check {
		if err := a.apply(h, c); err != nil {
			return err
		}
	}
	r.Changed = len(c.enable)+len(c.verbs) > 0
	report(r, a.name, a.state, a.enabled)
	return nil
}

func (a *service) apply(h *sdk.Host, c change) error {
	for _, command := range c.enable {
		if _, err := tool.Output(h, strings.Join(command, " ")+" failed", tool.Command(command...)); err != nil {
			return err
		}
	}
	for i, verb := range c.verbs {
		run, err := a.control(verb)
		if err != nil {
			return err
		}
		if i > 0 && a.sleep > 0 {
			h.Sleep(time.Duration(a.sleep) * time.Second)
		}
		// In a restart, a service that was down may fail to stop.
		if _, err := tool.Output(h, "Unable to "+verb+" service "+a.name, run); err != nil && i == len(c.verbs)-1 {
			return err
		}
	}
	return nil
}
