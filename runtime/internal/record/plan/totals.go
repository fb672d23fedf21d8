package plan

import (
	"maps"
	"slices"
)

// Totals count a review's steps, once for each of their hosts. The first five add up to all of them.
type Totals struct {
	Changes  int `json:"changes"`  // that WillChange
	Commands int `json:"commands"` // that WillRun or Ran, and MayChange
	AtApply  int `json:"at_apply"` // any other that MayChange
	Harmless int `json:"harmless"` // that make NoChange
	Failed   int `json:"failed"`

	Ran      int `json:"ran"`      // for the plan
	Handlers int `json:"handlers"` // that would fire, or may
}

// Totals returns the review's totals.
func (r *Review) Totals() (t Totals) {
	for _, s := range r.Steps {
		n := len(s.Hosts)
		switch {
		case s.Kind == Failed:
			t.Failed += n
		case s.Outlook == WillChange:
			t.Changes += n
		case s.Outlook == NoChange:
			t.Harmless += n
		case s.Kind == WillRun || s.Kind == Ran:
			t.Commands += n
		default:
			t.AtApply += n
		}
		if s.Kind == Ran {
			t.Ran += n
		}
		if s.Handler {
			t.Handlers += n
		}
	}
	return t
}

// Drifted returns the hosts on which something would change, sorted. With certainly, it
// leaves out those that only may.
func (r *Review) Drifted(certainly bool) []string {
	hosts := map[string]bool{}
	for _, s := range r.Steps {
		if s.Kind != Failed && (s.Outlook == WillChange || s.Outlook == MayChange && !certainly) {
			for _, name := range s.Hosts {
				hosts[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(hosts))
}
