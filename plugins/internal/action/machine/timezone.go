package machine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/foresee"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type timezone struct{ name, hwclock string }

const zones = "/usr/share/zoneinfo/"

func (a *timezone) Declare(s *sdk.Spec) {
	s.Doc("Sets a Linux machine's time zone, through timedatectl if systemd runs and otherwise by the link /etc/localtime. " +
		"Then /etc/timezone and /etc/sysconfig/clock are kept in step, and on Debian tzdata is reconfigured. A real hardware clock is untried.")
	s.CheckMode()
	s.String(&a.name, "name", "The zone, such as Europe/Oslo.")
	s.String(&a.hwclock, "hwclock", "Which time the hardware clock keeps.").Aliases("rtc").Choices("local", "UTC")
	s.OneOf("name", "hwclock")
	s.Returns("diff", "Under before and after, the name and hwclock that the task is about.")
}

// observeZone takes a zone's file. Without systemd, an /etc/localtime that is a copy is
// known by its content. timedatectl needs the system bus.
const observeZone = `[ -f "$1" ] && [ "$(head -c 4 "$1")" = TZif ] && echo known=yes
if [ -L /etc/localtime ]; then echo "link=$(readlink /etc/localtime)"; elif [ ! -e /etc/localtime ]; then echo missing=yes; fi
[ "$(sed -n 3p /etc/adjtime 2>/dev/null)" = LOCAL ] && echo hwclock=local
[ -d /run/systemd/system ] && [ -S /run/dbus/system_bus_socket ] && program=$(command -v timedatectl) && echo "timedatectl=$program" && exit
[ ! -L /etc/localtime ] && cmp -s "$1" /etc/localtime && echo "link=$1"
command -v dpkg-reconfigure >/dev/null && echo debian=yes
[ -f /etc/timezone ] && echo "timezone=$(grep -v '^#' /etc/timezone | head -n 1)"
[ -f /etc/sysconfig/clock ] && grep -E '^((TIME)?ZONE|UTC)=' /etc/sysconfig/clock
[ -f /etc/default/rcS ] && sed -n 's/^UTC=/rcS=/p' /etc/default/rcS`

// A zonePlan is what it takes to set the clocks, in that order.
type zonePlan struct {
	link          bool
	writes        []assignment
	commands      [][]string
	before, after abi.Dict
}

type assignment struct {
	place
	value string
}

const clockFile = "/etc/sysconfig/clock"

func (a *timezone) plan(found map[string]string) (p zonePlan, err error) {
	if a.name != "" {
		if found["known"] == "" || !spelledWith(a.name, "/_+-") {
			return p, sdk.Errorf(`given timezone "%s" is not available`, a.name).Fix("name a file under " + zones + ", which the package tzdata fills")
		}
		a.planZone(found, &p)
	}
	if a.hwclock != "" {
		a.planClock(found, &p)
	}
	return p, nil
}

func (a *timezone) planZone(found map[string]string, p *zonePlan) {
	_, old, _ := strings.Cut(found["link"], "zoneinfo/")
	program := found["timedatectl"]
	if program != "" && found["missing"] != "" {
		old = "UTC"
	}
	p.before.Set("name", cmp.Or(old, "n/a"))
	p.after.Set("name", a.name)
	if program != "" {
		if old != a.name {
			p.commands = append(p.commands, []string{program, "set-timezone", a.name})
		}
		return
	}
	p.link = old != a.name
	debian := found["debian"] != ""
	for _, file := range []place{{path: "/etc/timezone"}, {clockFile, "ZONE", `"`}, {clockFile, "TIMEZONE", `"`}} {
		kept, exists := found[cmp.Or(file.variable, "timezone")]
		if kept = strings.Trim(kept, `"' `); kept != a.name && (exists || debian && file.variable == "") {
			p.writes = append(p.writes, assignment{file, a.name})
			p.before.Set("name", cmp.Or(kept, "n/a"))
		}
	}
	if debian && (p.link || len(p.writes) > 0) {
		p.commands = append(p.commands, []string{"dpkg-reconfigure", "--frontend", "noninteractive", "tzdata"})
	}
}

func (a *timezone) planClock(found map[string]string, p *zonePlan) {
	old := cmp.Or(found["hwclock"], "UTC")
	p.before.Set("hwclock", old)
	p.after.Set("hwclock", a.hwclock)
	if old == a.hwclock {
		return
	}
	local, utc, flag := "no", "yes", "--utc"
	if a.hwclock == "local" {
		local, utc, flag = "yes", "no", "--localtime"
	}
	if program := found["timedatectl"]; program != "" {
		p.commands = append(p.commands, []string{program, "set-local-rtc", local})
		return
	}
	for _, file := range [][2]string{{"rcS", "/etc/default/rcS"}, {"UTC", clockFile}} {
		if _, exists := found[file[0]]; exists {
			p.writes = append(p.writes, assignment{place{path: file[1], variable: "UTC"}, utc})
		}
	}
	p.commands = append(p.commands, []string{"hwclock", "--systohc", flag})
}

func (a *timezone) Run(h *sdk.Host, r *sdk.Result) error {
	found, err := survey(h, observeZone, zones+a.name)
	if err = cmp.Or(err, foresee.Depends(h, foresee.TimeZone)); err != nil {
		return err
	}
	p, err := a.plan(found)
	if err != nil {
		return err
	}
	changes := p.link || len(p.writes)+len(p.commands) > 0
	if changes && !h.Check { // its result has no msg
		if err := a.apply(h, r, p); err != nil {
			return err
		}
	}
	// Playbooks read this action's diff, so it is one dict, and there even without --diff.
	r.Set("diff", abi.DictOf("before", p.before, "after", p.after))
	r.Changed = changes
	return nil
}

func (a *timezone) apply(h *sdk.Host, r *sdk.Result, p zonePlan) error {
	if p.link {
		if err := h.Apply(nil, &abi.Link{Path: "/etc/localtime", Target: zones + a.name}); err != nil {
			return err
		}
	}
	var done []string
	for _, w := range p.writes {
		if err := w.write(h, w.value); err != nil {
			return err
		}
		done = append(done, "wrote "+w.path)
	}
	for _, argv := range p.commands {
		done = append(done, "executed `"+strings.Join(argv, " ")+"`")
	}
	slices.Sort(done)
	r.Set("msg", strings.Join(done, "\n"))
	if err := runAll(h, r, p.commands); err != nil {
		return err
	}
	return a.foretell(h, p)
}
