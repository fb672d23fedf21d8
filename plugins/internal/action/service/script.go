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

// detached runs a program that may start a daemon. That may keep the outputs that it
// was started with, so those are files, whose end nobody has to wait for.
const detached = `said=$(mktemp -d) && cd / || exit
"$@" >"$said/out" 2>"$said/err" </dev/null; status=$?
cat "$said/out"; cat "$said/err" >&2; rm -rf "$said"; exit $status`

// control takes a service, a verb and more arguments, for whatever manages it.
const control = `name=$1 verb=$2; shift 2
if [ -e /run/systemd/system ] && command -v systemctl >/dev/null; then
	[ "$verb" != status ] || exec systemctl show -p LoadState -p ActiveState -- "$name"
	set -- systemctl "$verb" "$name" "$@"
elif command -v rc-service >/dev/null; then set -- rc-service "$name" "$verb" "$@"
elif command -v service >/dev/null; then set -- service "$name" "$verb" "$@"
else set -- "/etc/init.d/$name" "$verb" "$@"; fi
` + detached

// controlScript is control for sysvinit, which goes to the script itself.
const controlScript = `name=$1 verb=$2; shift 2
if [ "$verb" = status ] && command -v service >/dev/null; then set -- service "$name" status
else case $name in /*) ;; *) name=/etc/init.d/$name ;; esac; set -- "$name" "$verb" "$@"; fi
` + detached

// A scriptTask is a service task that systemd_service does not take over.
type scriptTask struct {
	*service
	sysvinit bool     // Ansible's sysvinit module would run, which has results of its own
	words    []string // the arguments
}

// A condition is how a service is now.
type condition struct {
	script
	running sdk.Optional[bool]
	crashed bool // OpenRC started it, and its process is gone
	enabled bool
}

func (a scriptTask) control(verb string) *abi.Exec {
	return tool.Script(either(a.sysvinit, controlScript, control), append([]string{a.name, verb}, a.words...)...)
}

func (a scriptTask) observe(h *sdk.Host, found script) (condition, error) {
	if found.systemd && !a.sysvinit {
		found.enabler = "systemctl"
	}
	c := condition{script: found, enabled: found.enabled()}
	if !found.exists && found.enabler != "systemctl" && found.enabler != "rc-update" { // those two have other folders as well
		return c, notFound(a.name)
	}
	status, file := tool.Scratch(a.control("status")), tool.Query("systemctl", "is-enabled", "--", a.name)
	if a.pattern != "" {
		status = tool.QueryScript("ps auxww 2>/dev/null || ps")
	}
	var ops []abi.Op
	if a.state != "" {
		ops = append(ops, status)
	}
	if a.enabled.Set && found.enabler == "systemctl" {
		ops = append(ops, file)
	}
	if err := h.Do(ops...); err != nil {
		return c, err
	}
	says := func(text string) sdk.Optional[bool] {
		return sdk.Optional[bool]{Value: strings.Contains(status.Stdout, text), Set: true}
	}
	switch found.enabler {
	case "systemctl":
		if says("LoadState=not-found").Value {
			return c, notFound(a.name)
		}
		c.running, c.enabled = says("ActiveState=active"), file.Status == 0 || c.enabled && !strings.HasPrefix(file.Stdout, "disabled")
	case "rc-update":
		c.running, c.crashed = says("started"), strings.Contains(status.Stderr, "crashed")
		c.enabled = slices.Contains(found.openrc, a.openrcLevel())
	default:
		c.running = readStatus(a.name, status.Status, status.Stdout)
	}
	if a.pattern != "" {
		c.running = sdk.Optional[bool]{Value: says(a.pattern).Value, Set: status.Status == 0}
	}
	return c, nil
}

func (a scriptTask) openrcLevel() string { return cmp.Or(a.runlevel, "default") }

// planBoot returns the commands that enable or disable the service.
func (a scriptTask) planBoot(c condition) ([][]string, error) {
	on, settled := a.enabled.Value, a.enabled.Value == c.enabled
	if len(a.runlevels) > 0 {
		settled = !slices.ContainsFunc(a.runlevels, func(level string) bool { return slices.Contains(c.starts, level) != on })
	}
	if !a.enabled.Set || settled {
		return nil, nil
	}
	switch c.enabler {
	case "systemctl":
		return [][]string{{"systemctl", either(on, "enable", "disable"), "--", a.name}}, nil
	case "rc-update":
		return [][]string{{"rc-update", either(on, "add", "delete"), a.name, a.openrcLevel()}}, nil
	case "insserv":
		return [][]string{slices.Concat([]string{"insserv"}, tool.Flag(!on, "-r"), []string{a.name})}, nil
	case "chkconfig":
		return [][]string{slices.Concat([]string{"chkconfig"}, tool.Flag(len(a.runlevels) > 0, "--level", strings.Join(a.runlevels, "")), []string{a.name, either(on, "on", "off")})}, nil
	case "update-rc.d":
		switching := append([]string{"update-rc.d", a.name, either(on, "enable", "disable")}, a.runlevels...)
		if on && !c.registered && !c.script.enabled() {
			return [][]string{{"update-rc.d", a.name, "defaults"}, switching}, nil
		}
		return [][]string{switching}, nil
	}
	return nil, sdk.Errorf("cannot enable or disable %s: the target has none of update-rc.d, insserv, chkconfig and rc-update", a.name)
}

// planState returns the verbs that bring the service to its state.
func (a scriptTask) planState(c condition) ([]string, error) {
	switch {
	case a.state == "":
		return nil, nil
	case a.state == "restarted" && c.enabler == "rc-update":
		return []string{"restart"}, nil // OpenRC then brings back the services that depend on it
	case a.state == "restarted": // not every script knows the word
		return []string{"stop", "start"}, nil
	case a.state == "reloaded" && a.sysvinit:
		return []string{"reload"}, nil
	case !c.running.Set && !a.sysvinit:
		return nil, sdk.Errorf("failed determining service state, possible typo of service name?").Fix("give a pattern that finds its process")
	}
	verb := verbFor(a.state, c.running.Value)
	return append(tool.Flag(verb == "start" && c.crashed, "zap"), tool.Flag(verb != "", verb)...), nil
}

func (a scriptTask) run(h *sdk.Host, r *sdk.Result, found script) error {
	c, err := a.observe(h, found)
	if err = cmp.Or(a.foresee(h, &c), err); err != nil {
		return err
	}
	commands, err := a.planBoot(c)
	if err != nil {
		return err
	}
	verbs, err := a.planState(c)
	if err != nil {
		return err
	}
	booted, controlled, err := a.apply(h, commands, verbs)
	if err != nil {
		if a.sysvinit && controlled != nil {
			r.Dict = abi.DictOf("rc", controlled.Status, "stdout", controlled.Stdout, "stderr", controlled.Stderr)
		}
		return err
	}
	if err := a.foretell(h, c, commands, verbs); err != nil {
		return err
	}
	r.Changed = len(commands)+len(verbs) > 0
	report(r, a.name, a.state, a.enabled)
	if h.Check {
		booted, controlled = nil, nil // neither has a status or output
		if !a.sysvinit && len(verbs) > 0 {
			r.Set("msg", "service state changed")
		}
	}
	if a.sysvinit {
		boot := outcome(len(commands) > 0, booted)
		if len(a.runlevels) > 0 {
			boot.Set("runlevels", a.runlevels)
		}
		r.Set("status", abi.DictOf("enabled", boot, cmp.Or(a.state, "null"), outcome(len(verbs) > 0, controlled)))
	}
	return nil
}

// outcome describes one half of a sysvinit task, and its last command if one ran.
func outcome(changed bool, last *abi.Exec) abi.Dict {
	if last == nil {
		return abi.DictOf("changed", changed, "rc", nil, "stdout", nil, "stderr", nil)
	}
	return abi.DictOf("changed", changed, "rc", last.Status, "stdout", last.Stdout, "stderr", last.Stderr)
}

// apply returns the last command that it ran of each kind.
func (a scriptTask) apply(h *sdk.Host, commands [][]string, verbs []string) (booted, controlled *abi.Exec, err error) {
	for _, command := range commands {
		booted = tool.Intend(tool.Command(command...), command...)
		if err := tool.Apply(h, nil, strings.Join(command, " ")+" failed", booted); err != nil {
			return booted, nil, err
		}
	}
	pause := a.sleep.Value
	if a.sysvinit && !a.sleep.Set {
		pause = 1
	}
	for i, verb := range verbs {
		if i > 0 && verbs[i-1] == "stop" && pause > 0 && !h.Plan {
			if err := h.Apply(nil, &abi.Sleep{For: time.Duration(pause) * time.Second}); err != nil {
				return booted, controlled, err
			}
		}
		// In a restart, a service that was down may fail to stop.
		controlled = tool.Intend(a.control(verb), append([]string{"service", a.name, verb}, a.words...)...)
		if err := tool.Apply(h, nil, "Unable to "+verb+" service "+a.name, controlled); err != nil && (a.sysvinit || i == len(verbs)-1) {
			return booted, controlled, err
		}
	}
	return booted, controlled, nil
}
