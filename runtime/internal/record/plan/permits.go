package plan

import (
	"crypto/sha256"
	"maps"
	"os"
	"slices"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/load/source"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/record/plan/draft"
)

// Permits are what the run that applies a plan may do. They have the exact hashes of what is
// to be written, so they are as secret as that is.
type Permits struct {
	Plan  string // its ID
	Tasks map[key]*permit
	// Strangers says that hosts may join a play which the plan did not have in it.
	Strangers bool
	Files     map[string][sha256.Size]byte // the playbook's, since tasks go by their places
	Vars      map[string][sha256.Size]byte // the extra ones
}

// A permit is that of one task on one host.
type permit struct {
	Terms map[term]bool
	Calls map[string]bool // arguments with which it may do anything
	Any   bool            // whatever its arguments
	Loose bool            // it may notify handlers that the plan does not have
	Opens opening
}

type term struct {
	Address string
	draft.Term
}

func (p *Permits) of(k key) *permit {
	if p.Tasks[k] == nil {
		p.Tasks[k] = new(permit)
	}
	return p.Tasks[k]
}

// permits takes from the plan which tasks are open, since that is what was reviewed, and from
// the planner that has confirmed it the exact changes.
func (p *Plan) permits(w *planner) *Permits {
	all := &Permits{Plan: p.ID, Tasks: map[key]*permit{}, Files: map[string][sha256.Size]byte{}, Vars: extraVars(w.project)}
	for number, c := range p.basis.Plays {
		for _, host := range c.Hosts {
			all.of(key{Play: number, Host: host})
		}
	}
	shown, open := map[key]bool{}, map[key]bool{}
	for s, host := range p.each {
		k, opens := s.key(host), s.standing.Opens
		shown[k], open[k] = true, open[k] || s.Kind != Certain
		own := all.of(k)
		own.Any = own.Any || (s.Kind == AtApply || s.standing.Grade >= outside.Guessed) && opens == 0
		own.Opens, own.Loose = own.Opens|opens, own.Loose || s.Kind != Certain
		if opens&(opensRest|opensErrands) != 0 {
			all.of(key{Play: k.Play, Host: host}).Opens |= opens
		}
		all.Strangers = all.Strangers || opens&opensStrangers != 0
	}
	for _, f := range w.findings {
		k := f.key()
		own := all.of(k)
		if own.Loose = own.Loose || f.loose; !shown[k] {
			continue
		}
		if open[k] && f.call != "" {
			put(&own.Calls, f.call)
		}
		for _, c := range f.changes {
			for _, t := range c.Terms {
				if f.relaxed {
					t.From = draft.Any
				}
				put(&own.Terms, term{f.address, t})
			}
		}
	}
	for _, path := range w.project.Reader.Parsed() {
		if data, err := os.ReadFile(path); err == nil && source.Lasting(path) {
			all.Files[path] = sha256.Sum256(data)
		}
	}
	return all
}

func put[K comparable](set *map[K]bool, k K) {
	if *set == nil {
		*set = map[K]bool{}
	}
	(*set)[k] = true
}

func extraVars(loaded *project.Project) map[string][sha256.Size]byte {
	sums := map[string][sha256.Size]byte{}
	for name := range loaded.ExtraVars.Names() {
		v, _ := loaded.ExtraVars.Find(name)
		sums[name] = sha256.Sum256([]byte(value.Repr(unevaluated(v.Value))))
	}
	return sums
}

// Check refuses to resume with a playbook or a variable that has changed since the plan was confirmed.
func (p *Permits) Check(loaded *project.Project) error {
	now := extraVars(loaded)
	for _, name := range union(p.Vars, now) {
		if p.Vars[name] != now[name] {
			return problem.New("the run applies plan %s, and the variable %s is not as it was then", p.Plan, name).Fix("give the same -e as before, or make a new plan")
		}
	}
	for _, path := range slices.Sorted(maps.Keys(p.Files)) {
		if data, err := os.ReadFile(path); err != nil || sha256.Sum256(data) != p.Files[path] {
			return problem.New("the run applies plan %s, and %s has changed since", p.Plan, path).Fix("undo that, or make a new plan")
		}
	}
	return nil
}
