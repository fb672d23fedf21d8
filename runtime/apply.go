package runtime

import (
	"context"
	"path/filepath"
	"sync"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/record/journal"
	"github.com/drover-run/drover/runtime/internal/record/plan"
	"github.com/drover-run/drover/runtime/internal/run/engine"
)

// Apply runs a plan, in a project that was opened with its [Plan.Request]. It changes
// nothing unless everything is as planned, and then only what was planned. It returns as
// [Project.Run] does, and [Project.Resume] goes on under the same plan.
func (p *Project) Apply(ctx context.Context, planned *Plan) (exitCode int, err error) {
	applying := *p
	applying.plan = planned.made
	switch r := &p.request; {
	case r.AdHoc != nil || r.Step || r.Check:
		err = problem.Exit(problem.ExitUsage, problem.New("a request with AdHoc, Step or Check cannot apply a plan").Fix("leave that out"))
	case planned.made.Failed():
		err = problem.New("a host failed in plan %s, so it cannot be applied", planned.made.ID).Fix("mend that, and plan again")
	case !r.Again && !r.Transient:
		var ledger plan.Ledger
		if ledger, err = p.ledger(); err == nil {
			err = ledger.Unapplied(planned.made.ID)
		}
	}
	if err != nil {
		return ExitCode(err), err
	}
	return applying.run(ctx, nil)
}

func (p *Project) ledger() (plan.Ledger, error) {
	folder, err := journal.Locate(p.settings)
	return plan.Ledger{Dir: filepath.Join(folder.Path, "plans"), Keys: folder.Keys}, err
}

// checkPlan refuses a project that has moved since the plan that is being applied, if there is one.
func (p *Project) checkPlan(loaded *project.Project) error {
	if p.plan == nil {
		return nil
	}
	return p.plan.CheckProject(loaded, typedVars(loaded))
}

// guard holds the run of o to its plan, if it applies one or goes on with a run that did. It
// returns what to call with the run's exit code.
func (p *Project) guard(ctx context.Context, loaded *project.Project, books []*playbook.Playbook, o *engine.Options, from *resumption) (done func(code int), err error) {
	if p.plan == nil && (from == nil || from.Plan == "") {
		return func(int) {}, nil
	}
	r := &p.request
	ledger, homeless := p.ledger()
	var permits *plan.Permits
	if from != nil {
		if permits, err = ledger.Permits(from.Plan); err == nil {
			err = permits.Check(loaded)
		}
	} else {
		asked := &answers{Prompter: p.caller.Prompter}
		o.World = engine.Real(asked)
		confirming := *o
		confirming.Ahead, _ = p.readAhead(loaded)
		if permits, err = p.plan.Confirm(ctx, loaded, books, confirming); err == nil && homeless == nil && !r.Transient {
			err = ledger.Claim(permits, r.Again, p.settings.Journal && !r.NoJournal)
		}
		asked.repeat()
	}
	if err != nil {
		return nil, err
	}
	o.World = permits.Guard(o.World, books)
	return func(code int) {
		if code == 0 && homeless == nil {
			ledger.Finish(permits.Plan)
		}
	}, nil
}

// answers keeps what the operator says while a plan is confirmed, so that the run need not ask again.
type answers struct {
	Prompter

	mu        sync.Mutex
	given     map[string][]string // by question
	repeating bool
}

func (a *answers) repeat() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.repeating = true
}

func (a *answers) Ask(ctx context.Context, question string, echo bool) (answer string, err error) {
	a.mu.Lock()
	given, repeating := a.given[question], a.repeating
	if repeating && len(given) > 0 {
		a.given[question] = given[1:]
		a.mu.Unlock()
		return given[0], nil
	}
	a.mu.Unlock()
	if answer, err = a.Prompter.Ask(ctx, question, echo); err == nil && !repeating {
		a.mu.Lock()
		defer a.mu.Unlock()
		if a.given == nil {
			a.given = map[string][]string{}
		}
		a.given[question] = append(a.given[question], answer)
	}
	return answer, err
}
