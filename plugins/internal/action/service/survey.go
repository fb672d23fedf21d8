package service

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
)

// A script is what is known of a service that may be a file in /etc/init.d, and of
// the programs that would manage it.
type script struct {
	manager    string // as the fact service_mgr would name it
	systemd    bool   // it runs the machine
	enabler    string // rc-update, update-rc.d, insserv or chkconfig
	chroot     bool
	exists     bool
	starts     []string // the SysV runlevels that start it
	registered bool     // it has links that stop it, so update-rc.d knows it
	openrc     []string // the OpenRC runlevels that start it
}

func (s script) enabled() bool { return len(s.starts) > 0 }

// surveyScript prints what is true of the service $1. It starts no program.
const surveyScript = `has() { command -v "$1" >/dev/null; }
case $1 in /*) [ -e "$1" ] ;; *) [ -f "/etc/init.d/$1" ] ;; esac && echo exists
first=; { read -r first </proc/1/comm; } 2>/dev/null
[ -e /run/systemd/system ] && has systemctl && echo systemd && first=systemd
case $first in init | *sh | '')
	if [ -e /sbin/openrc ]; then first=openrc
	elif has systemctl && { [ /sbin/init -ef /lib/systemd/systemd ] || [ /sbin/init -ef /usr/lib/systemd/systemd ]; }; then first=systemd
	else first=sysvinit; fi
esac
echo "manager $first"
for enabler in rc-update update-rc.d insserv chkconfig; do has $enabler && echo enabler $enabler && break; done
for link in /etc/rc?.d/S??"$1" /etc/init.d/rc?.d/S??"$1"; do [ -L "$link" ] && link=${link%.d/*} && echo "starts ${link##*/rc}"; done
for link in /etc/rc?.d/K??"$1"; do [ -L "$link" ] && echo registered; done
for link in /etc/runlevels/*/"$1"; do [ -L "$link" ] && link=${link%/*} && echo "openrc ${link##*/}"; done
if [ -n "$debian_chroot" ] || [ "$SYSTEMD_OFFLINE" = 1 ] || [ ! -e /proc/self ] || { [ -e /proc/1/root/. ] && ! [ / -ef /proc/1/root/. ]; }; then echo chroot; fi`

func parseSurvey(output string) (s script) {
	for _, line := range tool.Lines(output) {
		switch word, value, _ := strings.Cut(line, " "); word {
		case "exists":
			s.exists = true
		case "registered":
			s.registered = true
		case "chroot":
			s.chroot = true
		case "manager":
			s.manager = value
		case "starts":
			s.starts = append(s.starts, value)
		case "openrc":
			s.openrc = append(s.openrc, value)
		case "enabler":
			s.enabler = value
		case "systemd":
			s.systemd = true
		}
	}
	return s
}

// readStatus decides whether a script's service runs. The LSB gives the statuses a
// meaning, but many scripts exit with 0 and say in one line that the service is down.
func readStatus(name string, status int, output string) (running sdk.Optional[bool]) {
	said := strings.ReplaceAll(strings.ToLower(output), strings.ToLower(name), "")
	if strings.Count(said, "\n") > 1 {
		said = ""
	}
	has := func(texts ...string) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(said, text) })
	}
	switch {
	case 1 <= status && status <= 4 || status == 69, has("stop", "dead", "inactive", "could not access pid"), has("run") && has("not "):
		running.Set = true
	case status == 0, has("run"), has("start") && !has("not "):
		running.Set, running.Value = true, true
	}
	return running
}
