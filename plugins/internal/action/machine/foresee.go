package machine

import (
	"slices"

	"github.com/drover-run/drover/plugins/internal/foresee"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

const nameNote = "the host's name"

// foretell tells a plan what p's commands would do.
func (a *hostname) foretell(h *sdk.Host, p namePlan) error {
	news := abi.Foresee{Note: abi.DictOf(nameNote, a.name), Unknown: []string{"ansible_fqdn", "ansible_domain"}}
	if slices.ContainsFunc(p.commands, func(argv []string) bool { return slices.Contains(argv, "--static") }) {
		news.Touches = []string{"/etc/hostname", "/etc/machine-info"}
	}
	return foresee.Tell(h, news)
}

// foretell tells a plan what p's commands would do.
func (a *timezone) foretell(h *sdk.Host, p zonePlan) error {
	news := abi.Foresee{Note: abi.DictOf(foresee.TimeZone, a.name)}
	if len(p.commands) > 0 {
		news.Touches = []string{"/etc/localtime", "/etc/timezone", "/etc/adjtime"}
	}
	return foresee.Tell(h, news)
}
