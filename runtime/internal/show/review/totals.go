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

// A tally is a review's totals, with what the views must not call certain.
type tally struct {
	plan.Totals
	Forecast int `json:"forecast"` // of the Changes, those known only at apply
}

func newTally(r *plan.Review) tally {
	t := tally{Totals: r.Totals()}
	for _, s := range r.Steps {
		if s.Kind == plan.AtApply && s.Outlook == plan.WillChange {
			t.Forecast += len(s.Hosts)
		}
	}
	return t
}

func (t tally) certain() int { return t.Changes - t.Forecast }
func (t tally) atApply() int { return t.AtApply + t.Forecast }

func totals(r *plan.Review) []total {
	t := newTally(r)
	all := []total{{t.certain(), "certain changes"}, {t.Commands, "commands that will run"}, {t.atApply(), "known only at apply"}}
	for _, rare := range []total{
		{t.Forecast, "of those, changes as things are now"},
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
	t, hosts := newTally(r), count(len(r.Hosts), "host")
	switch drifted := len(r.Drifted(false)); {
	case len(failed) > 0:
		return "This plan cannot be applied: " + number(len(failed)) + " of " + hosts + " failed.", output.Alarm
	case drifted > 0:
		parts := []string{count(t.certain(), "certain change")}
		if t.Commands > 0 {
			parts = append(parts, count(t.Commands, "command")+" that will run")
		}
		if t.atApply() > 0 {
			parts = append(parts, count(t.atApply(), "step")+" known only at apply")
		}
		if t.Forecast > 0 {
			parts[len(parts)-1] += " (" + count(t.Forecast, "change") + " as things are now)"
		}
		return strings.Join(parts, ", ") + ", on " + number(drifted) + " of " + hosts + ".", output.Changed
	case len(r.Hosts) == 0:
		return "No changes: no host matched.", output.Changed
	case t.Harmless > 0:
		return "No changes on " + hosts + ". Apply would still run " + count(t.Harmless, "step") + " counted as no change.", output.Added
	}
	return "No changes on " + hosts + ".", output.Added
}
