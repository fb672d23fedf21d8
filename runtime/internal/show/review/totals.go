package review

import (
	"strings"

	"github.com/drover-run/drover/runtime/internal/record/plan"
	"github.com/drover-run/drover/runtime/internal/show/output"
)

const totalsNote = "A step counts once for each of its hosts."

type total struct {
	n     int
	label string
}

func totals(r *plan.Review) []total {
	t := r.Totals()
	all := []total{{t.Changes, "certain changes"}, {t.Commands, "commands that will run"}, {t.AtApply, "known only at apply"}}
	for _, rare := range []total{
		{t.Harmless, "no change"},
		{t.Failed, "failed"},
		{t.Handlers, "of all these, handlers that would fire"},
		{t.Ran, "of all these, ran for this plan (check_mode: false)"},
	} {
		if rare.n > 0 {
			all = append(all, rare)
		}
	}
	return all
}

// summary is the review in one line of drover's own words.
func summary(r *plan.Review) (string, output.Tint) {
	failed := map[string]bool{}
	for _, s := range r.Steps {
		if s.Kind == plan.Failed {
			for _, host := range s.Hosts {
				failed[host] = true
			}
		}
	}
	t, hosts := r.Totals(), count(len(r.Hosts), "host")
	switch drifted := len(r.Drifted(false)); {
	case len(failed) > 0:
		return "This plan cannot be applied: " + number(len(failed)) + " of " + hosts + " failed.", output.Alarm
	case drifted > 0:
		parts := []string{count(t.Changes, "certain change")}
		if t.Commands > 0 {
			parts = append(parts, count(t.Commands, "command")+" that will run")
		}
		if t.AtApply > 0 {
			parts = append(parts, count(t.AtApply, "step")+" known only at apply")
		}
		return strings.Join(parts, ", ") + ", on " + number(drifted) + " of " + hosts + ".", output.Changed
	case len(r.Hosts) == 0:
		return "No changes: no host matched.", output.Changed
	case t.Harmless > 0:
		return "No changes on " + hosts + ". Apply would still run " + count(t.Harmless, "step") + " counted as no change.", output.Added
	}
	return "No changes on " + hosts + ".", output.Added
}
