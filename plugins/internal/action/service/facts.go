package service

import (
	"maps"
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type serviceFacts struct{}

func (serviceFacts) Declare(s *sdk.Spec) {
	s.Doc("Sets the fact services to the state of each service. A booted systemd and OpenRC are untried, " +
		"and SysV scripts are listed only on Debian and its kin.")
	s.CheckMode()
	s.Returns("ansible_facts", "Under services, each one's name, state and source, and for systemd and OpenRC its status at boot.")
}

// listServices prints five listings, with a form feed between them.
const listServices = `exec </dev/null
if command -v rc-status >/dev/null; then
	printf '\f\f\f'; rc-status --servicelist --nocolor; printf '\f'; rc-update show; exit 0
fi
command -v update-rc.d >/dev/null && service --status-all 2>&1
[ -e /run/systemd/system ] || exit 0
printf '\f'; systemctl list-units --type service --all --plain --full --no-legend || exit
printf '\f'; systemctl list-unit-files --type service --all --full --no-legend`

func (serviceFacts) Run(h *sdk.Host, r *sdk.Result) error {
	output, err := tool.Output(h, "cannot list the services", tool.Script(listServices))
	if err != nil {
		return err
	}
	if services := parseServices(output); len(services) > 0 {
		r.Fact("services", services)
	} else {
		r.Skip("Failed to find any services. This can be due to privileges or some other configuration issue.")
	}
	return nil
}

type listed struct{ state, status, source string }

func parseServices(output string) abi.Dict {
	found := map[string]listed{}
	listings := strings.Split(output+"\f\f\f\f", "\f")
	each := func(listing, least int, visit func(words []string)) {
		for _, line := range tool.Lines(listings[listing]) {
			if words := strings.Fields(line); len(words) >= least {
				visit(words)
			}
		}
	}
	each(0, 4, func(w []string) { // [ + ] cron
		if state := map[string]string{"+": "running", "-": "stopped"}[w[1]]; w[0] == "[" && state != "" {
			found[w[3]] = listed{state: state, source: "sysv"}
		}
	})
	each(1, 4, func(w []string) { // cron.service loaded active running
		s := listed{"stopped", "unknown", "systemd"}
		if w[3] == "running" {
			s.state = "running"
		}
		if i := slices.IndexFunc(w[1:4], func(word string) bool { return word == "not-found" || word == "masked" || word == "failed" }); i >= 0 {
			s.status = w[1+i]
		}
		found[w[0]] = s
	})
	each(2, 2, func(w []string) { // cron.service enabled
		s, loaded := found[w[0]]
		if !loaded {
			if s = (listed{"inactive", "unknown", "systemd"}); strings.Contains(w[0], "@.") {
				s.state = "unknown"
			}
		}
		if s.status == "unknown" {
			s.status = w[1]
		}
		found[w[0]] = s
	})
	each(3, 4, func(w []string) { found[w[0]] = listed{w[2], "disabled", "openrc"} }) // sshd [ started ]
	each(4, 3, func(w []string) {                                                     // sshd | default
		if s, ok := found[w[0]]; ok {
			found[w[0]] = listed{s.state, "enabled", s.source}
		}
	})

	var services abi.Dict
	for _, name := range slices.Sorted(maps.Keys(found)) {
		s := abi.DictOf("name", name, "state", found[name].state, "source", found[name].source)
		if found[name].status != "" {
			s.Set("status", found[name].status)
		}
		services = append(services, abi.Pair{Key: name, Value: s})
	}
	return services
}
