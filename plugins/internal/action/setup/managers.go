package setup

import (
	"cmp"
	"strings"

	"github.com/drover-run/drover/sdk/abi"
)

// packageManagers are the programs that manage packages, best first.
const packageManagers = `/usr/bin/dnf5 /usr/bin/dnf /usr/bin/microdnf /usr/bin/yum /usr/bin/apt-get /usr/bin/zypper
/usr/bin/pacman /sbin/apk /usr/bin/emerge /usr/bin/xbps-install /bin/opkg /usr/bin/swupd /usr/sbin/pkg /usr/pkg/bin/pkgin
/opt/homebrew/bin/brew /usr/local/bin/brew /opt/local/bin/port /usr/sbin/pkg_add`

var pkgMgrSubset = subset{
	name: "pkg_mgr", minimal: true, needs: "distribution",
	paths: "/run/ostree-booted " + packageManagers,
	links: "/usr/bin/dnf",
	find:  func(m *machine, f *facts) { f.add("pkg_mgr", m.packageManager()) },
}

func (m *machine) packageManager() string {
	switch family := m.distribution().family(); {
	case family == "Debian": // it may have dnf too, for making images
		return "apt"
	case family == "Suse" && m.paths["/usr/bin/zypper"]:
		return "zypper"
	case family == "RedHat" && m.paths["/run/ostree-booted"]:
		return "atomic_container"
	case family == "RedHat" && m.paths["/usr/bin/dnf"] && base(m.links["/usr/bin/dnf"]) != "dnf5": // which may be installed beside it
		return "dnf"
	}
	names := map[string]string{"microdnf": "dnf", "yum": "dnf", "apt-get": "apt", "emerge": "portage", "xbps-install": "xbps",
		"pkg": "pkgng", "brew": "homebrew", "port": "macports", "pkg_add": "openbsd_pkg"}
	for program := range strings.FieldsSeq(packageManagers) {
		if m.paths[program] {
			return cmp.Or(names[base(program)], base(program))
		}
	}
	return "unknown"
}

var serviceMgrSubset = subset{
	name: "service_mgr", minimal: true, needs: "platform distribution",
	files: "/proc/1/comm",
	paths: "/run/systemd/system /sbin/initctl /etc/init /sbin/openrc /etc/init.d /bin/systemctl /usr/bin/systemctl",
	links: "/sbin/init",
	find:  func(m *machine, f *facts) { f.add("service_mgr", m.serviceManager()) },
}

func (m *machine) serviceManager() string {
	// The first process names the manager, unless it is just "init" or a container's shell.
	if first := base(m.value("/proc/1/comm")); first != "" && first != "init" && !strings.HasSuffix(first, "sh") {
		return cmp.Or(map[string]string{"procd": "openwrt_init", "runit-init": "runit", "svscan": "svc", "openrc-init": "openrc"}[first], first)
	}
	systemctl := m.paths["/bin/systemctl"] || m.paths["/usr/bin/systemctl"]
	switch system := m.uname().system; {
	case system == "Darwin":
		return "launchd"
	case strings.HasSuffix(system, "BSD") || system == "DragonFly":
		return "bsdinit"
	case systemctl && m.paths["/run/systemd/system"]:
		return "systemd"
	case m.paths["/sbin/initctl"] && m.paths["/etc/init"]:
		return "upstart"
	case m.paths["/sbin/openrc"]:
		return "openrc"
	case systemctl && base(m.links["/sbin/init"]) == "systemd":
		return "systemd"
	case m.paths["/etc/init.d"]:
		return "sysvinit"
	}
	return "service"
}

var systemdSubset = subset{
	name:   "systemd",
	script: "section systemd; [ -e /run/systemd/system ] && systemctl --version",
	find: func(m *machine, f *facts) {
		if said := lines(m.output("systemd")); len(said) > 1 {
			f.add("systemd", abi.DictOf("version", number(word(said[0], 1)), "features", said[1]))
		}
	},
}
