package machine

import (
	"cmp"
	"strings"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type timezone struct{ name, hwclock string }

const zones = "/usr/share/zoneinfo/"

func (a *timezone) Declare(s *sdk.Spec) {
	s.Doc("Sets a Linux machine's time zone, through timedatectl if systemd runs and otherwise by the link /etc/localtime. " +
		"/etc/timezone and /etc/sysconfig/clock are kept in step where they exist. A booted systemd and the hardware clock are untried.")
	s.CheckMode()
	s.String(&a.name, "name", "The zone, such as Europe/Oslo.")
	s.String(&a.hwclock, "hwclock", "Which time the hardware clock keeps.").Aliases("rtc").Choices("local", "UTC")
	s.OneOf("name", "hwclock")
}

// observeZone takes a zone's file. An /etc/localtime that is a copy is known by its content.
const observeZone = `[ -f "$1" ] && [ "$(head -c 4 "$1")" = TZif ] && echo known=yes
[ -d /run/systemd/system ] && command -v timedatectl >/dev/null && echo systemd=yes
if [ -L /etc/localtime ]; then echo "link=$(readlink /etc/localtime)"; elif cmp -s "$1" /etc/localtime; then echo "link=$1"; fi
[ -f /etc/timezone ] && echo "/etc/timezone=$(grep -v '^#' /etc/timezone | head -n 1)"
[ -f /etc/sysconfig/clock ] && sed -n 's,^ZONE=,/etc/sysconfig/clock=,p' /etc/sysconfig/clock
[ "$(sed -n 3p /etc/adjtime 2>/dev/null)" = LOCAL ] && echo hwclock=local`

// A zonePlan is what it takes to set the clocks.
type zonePlan struct {
	commands      [][]string
	link          bool
	places        []place
	before, after abi.Dict
}

func (a *timezone) plan(found map[string]string) (p zonePlan, err error) {
	systemd := found["systemd"] != ""
	if a.name != "" {
		if found["known"] == "" || !spelledWith(a.name, "/_+-") {
			return p, sdk.Errorf(`given timezone "%s" is not available`, a.name).Fix("name a file under " + zones + ", which the package tzdata fills")
		}
		_, old, _ := strings.Cut(found["link"], "zoneinfo/")
		if p.link = old != a.name && !systemd; old != a.name && systemd {
			p.commands = append(p.commands, []string{"timedatectl", "set-timezone", a.name})
		}
		for _, file := range []place{{path: "/etc/timezone"}, {"/etc/sysconfig/clock", "ZONE", `"`}} {
			// Under systemd the link alone counts, so those follow it but are never the cause of a change.
			if kept, ok := found[file.path]; ok && strings.Trim(kept, `"' `) != a.name && (!systemd || old != a.name) {
				p.places = append(p.places, file)
			}
		}
		p.before.Set("name", old)
		p.after.Set("name", a.name)
	}
	if old := cmp.Or(found["hwclock"], "UTC"); a.hwclock != "" && a.hwclock != old {
		local := a.hwclock == "local"
		argv := []string{"hwclock", "--systohc", map[bool]string{true: "--localtime", false: "--utc"}[local]}
		if systemd {
			argv = []string{"timedatectl", "set-local-rtc", sdk.Sprintf("%v", local)}
		}
		p.commands = append(p.commands, argv)
		p.before.Set("hwclock", old)
		p.after.Set("hwclock", a.hwclock)
	}
	return p, nil
}

func (a *timezone) Run(h *sdk.Host, r *sdk.Result) error {
	found, err := survey(h, observeZone, zones+a.name)
	if err != nil {
		return err
	}
	p, err := a.plan(found)
	if err != nil {
		return err
	}
	if r.Changed = p.link || len(p.commands)+len(p.places) > 0; r.Changed && h.Diff {
		r.Diff("timezone", p.before, p.after)
	}
	if h.Check {
		return nil
	}
	if p.link {
		if err := h.Do(&abi.Link{Path: "/etc/localtime", Target: zones + a.name}); err != nil {
			return err
		}
	}
	if err := runAll(h, p.commands); err != nil {
		return err
	}
	for _, file := range p.places {
		if err := file.write(h, a.name); err != nil {
			return err
		}
	}
	return nil
}
