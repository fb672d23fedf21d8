package launch

import (
	"fmt"
	"maps"
	"slices"
)

// Planned is what the history says of a slice's plan. The plan itself is sealed.
type Planned struct {
	Digest   string   `json:"digest,omitempty"`  // of the stored plan
	Drifted  []string `json:"drifted,omitempty"` // the hosts that would certainly change
	Hosts    []string `json:"hosts,omitempty"`   // those that a play was for
	Changes  int      `json:"changes"`
	Commands int      `json:"commands"`
	AtApply  int      `json:"at_apply"`
	// Harmless counts the steps that count as no change, and that only an apply runs.
	Harmless int `json:"harmless,omitempty"`
}

// String gives the totals.
func (p *Planned) String() string {
	text := fmt.Sprintf("%s, %s and %s decided at apply", count(p.Changes, "change"), count(p.Commands, "command"), count(p.AtApply, "step"))
	if p.Harmless > 0 {
		text += fmt.Sprintf(", and %s counted as no change", count(p.Harmless, "step"))
	}
	return text
}

// PlanOf returns a slice's plan, or nil if it has made none.
func (r *Record) PlanOf(slice int) *Planned {
	_, report := r.stateOf(slice, true)
	return report.Planned
}

// Planned returns the sum of the slices' plans, without a digest, or nil if none has made one.
func (r *Record) Planned() (sum *Planned) {
	for slice := 1; r.Pin() != nil && slice <= r.Pin().Slices; slice++ {
		p := r.PlanOf(slice)
		if p == nil {
			continue
		}
		if sum == nil {
			sum = new(Planned)
		}
		sum.Changes, sum.Commands, sum.AtApply = sum.Changes+p.Changes, sum.Commands+p.Commands, sum.AtApply+p.AtApply
		sum.Harmless += p.Harmless
		sum.Drifted, sum.Hosts = append(sum.Drifted, p.Drifted...), append(sum.Hosts, p.Hosts...)
	}
	if sum != nil {
		slices.Sort(sum.Drifted)
		slices.Sort(sum.Hosts)
		sum.Drifted, sum.Hosts = slices.Compact(sum.Drifted), slices.Compact(sum.Hosts)
	}
	return sum
}

// planExit returns 0 or ExitChanges if every slice has a sound plan, and otherwise ExitError.
func (r *Record) planExit() (code int) {
	for slice := 1; slice <= r.Pin().Slices; slice++ {
		_, report := r.stateOf(slice, true)
		if report.Planned == nil || report.ExitCode != 0 && report.ExitCode != ExitChanges {
			return ExitError
		}
		code = max(code, report.ExitCode)
	}
	return code
}

// nothingToApply reports whether every slice has a sound plan, in which no step is left for an apply.
// A step that is no drift, such as a command with changed_when: false, still has to run.
func (r *Record) nothingToApply() bool {
	if r.planExit() != 0 {
		return false
	}
	p := r.Planned()
	return p.Changes+p.Commands+p.AtApply+p.Harmless == 0
}

// Drift returns the hosts for which a plan was made, and those of them that would change. Both
// are sorted. A host that failed, or was not planned to the end, is in neither.
func (r *Record) Drift() (planned, drifted []string) {
	sum := r.Planned()
	if sum == nil {
		return nil, nil
	}
	hosts := r.results(true)
	for slice := 1; slice <= r.Pin().Slices; slice++ {
		if r.PlanOf(slice) == nil {
			for _, name := range r.HostsOf(slice) {
				delete(hosts, name)
			}
		}
	}
	maps.DeleteFunc(hosts, func(_ string, h Host) bool { return h.State != Succeeded && h.State != Untouched })
	drifted = slices.DeleteFunc(sum.Drifted, func(name string) bool { return hosts[name].State == "" })
	return slices.Sorted(maps.Keys(hosts)), drifted
}
