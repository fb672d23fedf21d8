package machine

import (
	"cmp"
	"strings"

	"github.com/drover-run/drover/sdk"
)

type hostname struct{ name, use string }

func (a *hostname) Declare(s *sdk.Spec) {
	s.Doc("Sets a Linux machine's name, now and for the next boot. It leaves /etc/hosts alone. A booted systemd is untried.")
	s.CheckMode()
	s.String(&a.name, "name", "The name.").Required()
	s.String(&a.use, "use", "Where the name is kept. By default with hostnamectl if systemd runs, in /etc/conf.d/hostname on Gentoo, and otherwise in /etc/hostname.").
		Choices("alpine", "debian", "generic", "openrc", "redhat", "sles", "systemd")
	s.Returns("name", "The name.")
}

func (a *hostname) place() place {
	switch a.use {
	case "openrc":
		return place{"/etc/conf.d/hostname", "hostname", `"`}
	case "redhat":
		return place{path: "/etc/sysconfig/network", variable: "HOSTNAME"}
	case "sles":
		return place{path: "/etc/HOSTNAME"}
	}
	return place{path: "/etc/hostname"}
}

// observeName takes the file that keeps the name, and prints that on one line, with
// a | for each line end.
const observeName = `echo "current=$(uname -n)"
echo "fqdn=$(hostname -f 2>/dev/null)"
[ -d /run/systemd/system ] && command -v hostnamectl >/dev/null && echo manager=systemd
[ -e /etc/gentoo-release ] && [ ! -d /run/systemd/system ] && echo manager=openrc
printf 'file=%s\n' "$(tr '\n' '|' <"$1")"`

func (a *hostname) Run(h *sdk.Host, r *sdk.Result) error {
	const longest = 64 // the kernel's limit
	if !spelledWith(a.name, "-._") || len(a.name) > longest {
		return sdk.Errorf("%q is not a host name", a.name).Fix("use up to 64 letters, digits, dashes and dots")
	}
	found, err := survey(h, observeName, a.place().path)
	if err != nil {
		return err
	}
	if a.use == "" && found["manager"] == "openrc" {
		a.use = "openrc"
		return a.Run(h, r)
	}
	_, kept := a.place().find(strings.Split(found["file"], "|"))
	old := found["current"]
	if old == a.name {
		old = kept
	}
	if r.Changed = old != a.name; r.Changed && h.Diff {
		r.Diff("hostname", "hostname = "+old+"\n", "hostname = "+a.name+"\n")
	}
	if r.Changed && !h.Check {
		if err := a.set(h, a.use == "systemd" || found["manager"] == "systemd" && a.place() == place{path: "/etc/hostname"}); err != nil {
			return err
		}
		found, err = survey(h, observeName, a.place().path)
	}
	fqdn := cmp.Or(found["fqdn"], found["current"])
	short, _, _ := strings.Cut(a.name, ".")
	_, domain, _ := strings.Cut(fqdn, ".")
	r.Set("name", a.name)
	r.Fact("ansible_hostname", short)
	r.Fact("ansible_nodename", a.name)
	r.Fact("ansible_fqdn", fqdn)
	r.Fact("ansible_domain", domain)
	return err
}

func (a *hostname) set(h *sdk.Host, systemd bool) error {
	if systemd {
		return runAll(h, [][]string{{"hostnamectl", "--static", "--transient", "set-hostname", a.name}})
	}
	if err := runAll(h, [][]string{{"hostname", a.name}}); err != nil {
		return err
	}
	return a.place().write(h, a.name)
}
