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

// slice makes one attempt at a slice.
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

	report, err := w.attempt(preparing, p, index)
	outcome := launch.Outcome{Fate: launch.Ended}
	switch {
	case errors.Is(err, child.ErrNoResult):
		outcome.Fate = launch.Lost
	case errors.Is(err, errNoAnswer), err != nil && preparing.Err() != nil:
		outcome.Fate = launch.Unbegun
	case err != nil:
		report = launch.Report{ExitCode: launch.ExitError, Error: err.Error()}
	}
	w.metrics.sliceEnded(outcome.Fate, report)
	w.log.Info("slice "+string(outcome.Fate), "launch", p.run.ID, "slice", index, "exit", report.ExitCode, "error", err)
	p.regain(ctx)
	if outcome.Fate != launch.Ended {
		return outcome, nil
	}
	stored, err := launch.Put(ctx, w.cluster, p.run, report)
	outcome.Report = &stored
	return outcome, err
}

// attempt has touched no host if it gives any error but [child.ErrNoResult].
func (w *worker) attempt(ctx context.Context, p *pulse, index int) (launch.Report, error) {
	a, err := w.judge(ctx, p.run)
	if err != nil {
		return launch.Report{}, err
	}
	if err := a.covers(index, activity.GetInfo(ctx)); err != nil {
		return launch.Report{}, fmt.Errorf("the worker %s refused the slice: %w", w.Name, err)
	}
	pin, hosts := a.record.Pin(), a.record.HostsOf(index)
	leave, err := w.room.enter(ctx, len(hosts))
	if err != nil {
		return launch.Report{}, err
	}
	defer leave()
	s, err := w.stage(ctx, a, pin.Revision)
	if err != nil {
		return launch.Report{}, err
	}
	defer s.remove()
	before, err := checkout.Snap(s.process.Dir)
	if err != nil {
		return launch.Report{}, err
	}

	// The runtime refuses hosts outside the inventory and the signed limit.
	r := s.request
	r.Playbooks, r.Hosts, r.Check, r.SliceAnyway = []string{a.job.Playbook}, hosts, a.asked.Check, a.job.SliceAnyway
	r.Slice, r.MaxForks, r.Grace = fmt.Sprintf("%d/%d", index, pin.Slices), w.Capacity, p.grace()
	r.Label += " " + r.Slice
	var ok bool
	if r.Lease, ok = p.begin(ctx); !ok {
		return launch.Report{}, errAborted
	}
	w.log.Info("slice begins", "launch", p.run.ID, "slice", index, "hosts", len(hosts), "revision", s.revision)
	s.process.Leases, s.process.Progress = p.leases, p.advance
	log := w.openLog(context.WithoutCancel(ctx), a, index)
	s.process.Log = log
	result, err := s.process.Run(r)
	unlogged := log.Close()
	kept := r.Mask.Text(w.keep(before, p.run.ID, index))
	if kept != "" {
		w.log.Warn("files written", "launch", p.run.ID, "message", kept)
	}
	if err != nil {
		return launch.Report{}, err
	}
	if kept != "" {
		result.Report.Warnings = append(result.Report.Warnings, kept)
	}
	if unlogged != nil {
		result.Report.Warnings = append(result.Report.Warnings, unlogged.Error())
	}
	if w.quit.Err() != nil && result.Report.ExitCode == launch.ExitInterrupted {
		result.Report.Error = problem.New("the worker %s was told to end at once, and killed its tasks", w.Name).Fix("drover-cluster relaunch --failed %s", p.run.ID).Error()
	}
	if len(hosts) > w.Capacity {
		result.Report.Warnings = append(result.Report.Warnings, fmt.Sprintf(
			"a slice has more hosts than its worker's capacity of %d, so it ran alone and on no more forks than that; more --slices would spread it", w.Capacity))
	}
	return result.Report, nil
}

// covers says why a warrant does not extend to an attempt at a slice.
func (a *warrant) covers(index int, attempt activity.Info) error {
	switch pin := a.record.Pin(); {
	case a.Refusal != "":
		return errors.New(a.Refusal)
	case pin == nil || pin.Revision == "" || index < 1 || index > pin.Slices:
		return errors.New("the launch has no such slice")
	case pin.Playbook != a.job.Playbook || pin.Inventory != a.job.Inventory:
		return problem.New("its file gives the job another playbook or inventory than the launch pinned").Fix("give all workers the same file, and launch again")
	case attempt.Attempt > 1:
		return errors.New("it has been attempted before")
	}
	for _, other := range a.record.AttemptsAt(index) {
		if other.ActivityID != attempt.ActivityID && !other.Fate.Permits(a.job.Repeatable) {
			return errors.New("it has begun before, and may not be repeated")
		}
	}
	return nil
}
