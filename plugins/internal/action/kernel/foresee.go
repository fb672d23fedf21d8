package kernel

import (
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/foresee"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

const sysctlNotes = "sysctl/"

// sysctlNote names the note that has a parameter's planned value. A name may have slashes for its dots.
func sysctlNote(name string) string { return sysctlNotes + strings.ReplaceAll(name, "/", ".") }

// foresee returns the value that a plan leaves the parameter with, which is now live.
func (a *sysctl) foresee(h *sdk.Host, live string) (string, error) {
	notes, err := foresee.Recall(h, sysctlNotes)
	if err != nil || a.state == "absent" || !a.set && !a.reload {
		return live, err
	}
	if live == "" {
		return live, foresee.Unsure(h, "whether the kernel will have "+a.name)
	}
	for note := range notes {
		if other := strings.TrimPrefix(note, sysctlNotes); note != sysctlNote(a.name) && bearsOn(other, a.name) {
			err = foresee.Unsure(h, "what setting "+other+" does to "+a.name)
		}
	}
	if value, noted := notes[sysctlNote(a.name)]; noted {
		return value, err
	}
	return live, err
}

// bearsOn reports whether setting one parameter can change another: by a pattern, as the
// switch for all interfaces, as IPv4's forwarding, or as the same limit in another unit.
func bearsOn(set, other string) bool {
	forwards := set == "net.ipv4.ip_forward" || set == "net.ipv4.conf.all.forwarding"
	family, setting, forAll := strings.Cut(set, ".conf.all.")
	limit := func(name string) string { return strings.TrimSuffix(strings.TrimSuffix(name, "_ratio"), "_bytes") }
	switch {
	case strings.ContainsAny(set, "*?["), limit(set) == limit(other):
		return true
	case forwards && (other == "net.ipv4.ip_forward" || other == "net.ipv4.conf.all.accept_redirects"):
		return true
	case forwards:
		return strings.HasPrefix(other, "net.ipv4.conf.") && strings.HasSuffix(other, ".forwarding")
	}
	return forAll && (setting == "forwarding" || setting == "disable_ipv6") && strings.HasPrefix(other, family+".conf.") && strings.HasSuffix(other, "."+setting)
}

// foretell tells a plan which values the kernel has once it has taken the steps, and loaded file.
func (a *sysctl) foretell(h *sdk.Host, steps sysctlPlan, file files.Text) error {
	var news abi.Foresee
	if steps.set {
		news.Note.Set(sysctlNote(a.name), a.value)
	}
	for _, line := range file.Lines() {
		name, value, ok := strings.Cut(line, "=")
		if name = strings.TrimLeft(strings.TrimSpace(name), "-"); steps.reload && ok && name != "" && name[0] != '#' && name[0] != ';' {
			news.Note.Set(sysctlNote(name), value)
		}
	}
	return foresee.Tell(h, news)
}
