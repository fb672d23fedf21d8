package worker

import (
	"context"
	"errors"
	"fmt"

	"go.temporal.io/sdk/activity"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/checkout"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/child"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/internal/problem"
)

// An attempt is one try at a slice, or at its plan.
type attempt struct {
	*worker
	pulse *pulse
	index int
	plan  bool
	// warrant is nil until the launch has been judged.
	warrant  *warrant
	warnings []string
}

// slice makes one attempt at a slice, as either of the two activities.
func (w *worker) slice(ctx context.Context, index int) (launch.Outcome, error) {
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx)) // the pulse hears of a cancel
	defer stop()
	preparing, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	p := w.newPulse(ctx, abort)
	if p.timeout <= 0 {
		return launch.Outcome{}, errors.New("a slice must have a heartbeat time-out")
	}
	go p.keep(ctx)

	t := &attempt{worker: w, pulse: p, index: index, plan: activity.GetInfo(ctx).ActivityType.Name == launch.PlanActivity}
	report, err := t.run(preparing)
	outcome := launch.Outcome{Fate: launch.Ended, Log: p.progressNow().Log}
	switch {
	case errors.Is(err, child.ErrNoResult):
		outcome.Fate = launch.Lost
	case errors.Is(err, errNoAnswer), err != nil && preparing.Err() != nil:
		outcome.Fate = launch.Unbegun
	case err != nil:
		report = launch.Report{ExitCode: launch.ExitError, Error: err.Error()}
	}
	report.Warnings = append(report.Warnings, t.warnings...)
	w.metrics.sliceEnded(t.warrant, outcome.Fate, report)
	w.log.Info("slice "+string(outcome.Fate), "launch", p.run.ID, "slice", index, "plan", t.plan, "exit", report.ExitCode, "error", err)
	p.regain(ctx)
	if outcome.Fate != launch.Ended {
		return outcome, nil
	}
	stored, err := launch.Put(ctx, w.cluster, p.run, report)
	outcome.Report = &stored
	return outcome, err
}

// run has touched no host if it gives any error but [child.ErrNoResult].
func (t *attempt) run(ctx context.Context) (_ launch.Report, err error) {
	if t.warrant, err = t.judge(ctx, t.pulse.run); err != nil {
		return launch.Report{}, err
	}
	if err := t.covered(activity.GetInfo(ctx)); err != nil {
		return launch.Report{}, fmt.Errorf("the worker %s refused the slice: %w", t.Name, err)
	}
	record := t.warrant.record
	hosts := record.HostsOf(t.index)
	leave, err := t.room.enter(ctx, len(hosts))
	if err != nil {
		return launch.Report{}, err
	}
	defer leave()
	s, err := t.prepare(ctx, t.warrant, record.Pin().Revision)
	if err != nil {
		return launch.Report{}, err
	}
	defer s.remove()
	r, err := t.request(ctx, s.request, hosts)
	if err != nil {
		return launch.Report{}, err
	}
	result, err := t.execute(ctx, s, r)
	if err != nil {
		return launch.Report{}, err
	}

	report := result.Report
	if report.Planned != nil {
		if report.Planned.Digest, err = t.storePlan(context.WithoutCancel(ctx), t.warrant, t.index, result.Plan); err != nil {
			report.Planned, report.ExitCode, report.Error = nil, launch.ExitError, "cannot store the plan: "+err.Error()
		}
	}
	if r.Do == child.Apply && report.Error != "" && record.Pin().Slices > 1 {
		// It may say that nothing was changed, which it cannot know of the other slices.
		report.Error = fmt.Sprintf("in slice %s alone: %s", r.Slice, report.Error)
	}
	if t.quit.Err() != nil && report.ExitCode == launch.ExitInterrupted {
		report.Error = problem.New("the worker %s was told to end at once, and killed its tasks", t.Name).Fix("drover-cluster relaunch --failed %s", record.ID).Error()
	}
	if len(hosts) > t.Capacity {
		t.warn("a slice has more hosts than its worker's capacity of %d, so it ran alone and on no more forks than that; more --slices would spread it", t.Capacity)
	}
	return report, nil
}

func (t *attempt) warn(format string, args ...any) {
	t.warnings = append(t.warnings, fmt.Sprintf(format, args...))
}

// covered says why the launch's warrant does not extend to this attempt.
func (t *attempt) covered(info activity.Info) error {
	a, pin := t.warrant, t.warrant.record.Pin()
	switch {
	case a.Refusal != "":
		return errors.New(a.Refusal)
	case pin == nil || pin.Revision == "" || t.index < 1 || t.index > pin.Slices:
		return errors.New("the launch has no such slice")
	case pin.Playbook != a.job.Playbook || pin.Inventory != a.job.Inventory:
		return problem.New("its file gives the job another playbook or inventory than the launch pinned").Fix("give all workers the same file, and launch again")
	case info.Attempt > 1:
		return errors.New("it has been attempted before")
	case t.plan && !pin.Plans():
		return errors.New("the launch makes no plan")
	case !t.plan && a.asked.Plan:
		return problem.New("the launch is only to make a plan").Fix("upgrade all workers, and launch again")
	}
	repeatable := a.job.Repeatable && (t.plan || !pin.Plans())
	for _, other := range a.record.Tries(t.index, t.plan) {
		if other.ActivityID != info.ActivityID && !other.Fate.Permits(repeatable) {
			return errors.New("it has begun before, and may not be repeated")
		}
	}
	if t.plan {
		return nil
	}
	return t.verifyGate(a)
}

// request completes a stage's request for this slice.
func (t *attempt) request(ctx context.Context, r child.Request, hosts []string) (_ child.Request, err error) {
	a, pin := t.warrant, t.warrant.record.Pin()
	// The runtime refuses hosts outside the inventory and the signed limit.
	r.Playbooks, r.Hosts, r.Check, r.SliceAnyway = []string{a.job.Playbook}, hosts, a.asked.Check, a.job.SliceAnyway
	r.Slice, r.MaxForks, r.Grace = fmt.Sprintf("%d/%d", t.index, pin.Slices), t.Capacity, t.pulse.grace()
	r.Label += " " + r.Slice
	r.Asks = !t.plan && !a.record.Cleared.IsZero()
	switch {
	case t.plan:
		r.Do = child.Plan
	case pin.Approval == launch.OfPlan:
		r.Do = child.Apply
		if r.Plan, err = t.loadPlan(ctx, a, t.index, a.record.PlanOf(t.index).Digest); err != nil {
			return r, fmt.Errorf("cannot load the plan: %w", err)
		}
	default:
		r.Do = child.Run
	}
	return r, nil
}

// execute runs the slice's process, and saves its log and the files that it wrote.
func (t *attempt) execute(ctx context.Context, s *stage, r child.Request) (*child.Result, error) {
	p, record := t.pulse, t.warrant.record
	before, err := checkout.Snap(s.process.Dir)
	if err != nil {
		return nil, err
	}
	running := context.WithoutCancel(ctx) // only its lease ends the process
	log := t.openLog(running, t.warrant, t.index)
	defer func() {
		if err := log.Close(); err != nil {
			t.warn("%v", err)
		}
	}()
	var ok bool
	if r.Lease, ok = p.begin(ctx, log.Ref()); !ok {
		return nil, errAborted
	}
	t.log.Info("slice begins", "launch", record.ID, "slice", t.index, "plan", t.plan, "hosts", len(r.Hosts), "revision", s.revision)
	s.process.Leases, s.process.Progress, s.process.Log = p.leases, p.advance, log
	s.process.Approve = func(ctx context.Context, question string) bool {
		approved, err := t.awaitApproval(ctx, p, record, question)
		if err != nil {
			t.warn("the worker %s took the answer to slice %d for a no: %v", t.Name, t.index, err)
		}
		return approved
	}
	result, err := s.process.Run(running, r)
	if kept := r.Mask.Text(t.keep(before, record.ID, t.index)); kept != "" {
		t.log.Warn("files written", "launch", record.ID, "message", kept)
		t.warn("%s", kept)
	}
	return result, err
}
