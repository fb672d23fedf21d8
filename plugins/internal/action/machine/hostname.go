package machine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/foresee"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type hostname struct{ name, use string }

func (a *hostname) Declare(s *sdk.Spec) {
	s.Doc("Sets a Linux machine's name for the next boot, and with systemd or on Alpine the running name too. It leaves /etc/hosts alone.")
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
const observeName = `name=$(uname -n); echo "current=$name"
printf 'file=%s\n' "$(tr '\n' '|' <"$1")"
if [ -d /run/systemd/system ] && command -v hostnamectl >/dev/null; then echo manager=systemd
elif [ -e /etc/gentoo-release ]; then echo manager=openrc
elif [ -e /etc/alpine-release ]; then echo manager=alpine; fi
set -f; set -- $(getent ahosts "$name")
[ $# = 0 ] || echo "resolved=$(getent hosts "$1")"`

// A namePlan is what it takes to name the machine.
type namePlan struct {
	old      string
	write    bool // the file
	commands [][]string
}

func (a *hostname) plan(found map[string]string) (p namePlan, err error) {
	const longest = 64 // the kernel's limit
	systemd := a.use == "systemd" || found["manager"] == "systemd" && (a.use == "" || a.use == "debian")
	// systemd keeps any name as the pretty one, and makes a valid one of it.
	if a.name == "" || len(a.name) > longest || !systemd && !spelledWith(a.name, "-._") {
		return p, sdk.Errorf("%q is not a host name", a.name).Fix("use up to 64 letters, digits, dashes and dots")
	}
	lines := strings.Split(found["file"], "|")
	if !systemd {
		p.old = a.place().value(lines)
		if p.write = p.old != a.name; p.write && cmp.Or(a.use, found["manager"]) == "alpine" {
			p.commands = [][]string{{"hostname", a.name}}
		}
		return p, nil
	}
	p.old = a.place().value(slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, "#") }))
	if p.old != a.name {
		p.commands = [][]string{{"hostnamectl", "--pretty", "--static", "set-hostname", "--", a.name}}
	}
	if found["current"] != a.name {
		p.old, p.commands = found["current"], append(p.commands, []string{"hostnamectl", "--transient", "set-hostname", "--", a.name})
	}
	return p, nil
}

func (a *hostname) Run(h *sdk.Host, r *sdk.Result) error {
	found, err := survey(h, observeName, a.place().path)
	if err = cmp.Or(err, foresee.Depends(h, nameNote)); err != nil {
		return err
	}
	if a.use == "" && found["manager"] == "openrc" {
		a.use = "openrc"
		return a.Run(h, r)
	}
	p, err := a.plan(found)
	if err != nil {
		return err
	}
	changes := p.write || len(p.commands) > 0
	if changes && !h.Check { // its facts come from the old name
		if found, err = a.apply(h, p); err != nil {
			return err
		}
	}
	if r.Changed = changes; changes {
		r.Set("diff", abi.DictOf("before", "hostname = "+p.old+"\n", "after", "hostname = "+a.name+"\n"))
	}
	fqdn := qualified(found["current"], found["resolved"])
	short, _, _ := strings.Cut(a.name, ".")
	_, domain, _ := strings.Cut(fqdn, ".")
	r.Set("name", a.name)
	r.Fact("ansible_hostname", short)
	r.Fact("ansible_nodename", a.name)
	r.Fact("ansible_fqdn", fqdn)
	r.Fact("ansible_domain", domain)
	return nil
}

// apply returns a new survey.
func (a *hostname) apply(h *sdk.Host, p namePlan) (map[string]string, error) {
	if p.write {
		if err := a.place().write(h, a.name); err != nil {
			return nil, err
		}
	}
	if err := runAll(h, new(sdk.Result), p.commands); err != nil {
		return nil, err
	}
	if h.Plan {
		return nil, a.foretell(h, p)
	}
	return survey(h, observeName, a.place().path)
}

// qualified picks the first name with a dot from the resolver's entry for the machine.
func qualified(name, entry string) string {
	words := strings.Fields(entry)
	if len(words) < 2 {
		return name
	}
	return words[1+max(0, slices.IndexFunc(words[1:], func(word string) bool { return strings.Contains(word, ".") }))]
}
