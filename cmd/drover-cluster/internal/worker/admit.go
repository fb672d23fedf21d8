package worker

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"go.temporal.io/sdk/activity"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/child"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/internal/problem"
)

// admit judges a launch and pins it. Only what another try may mend is an error. The
// order is read from the history, as every slice will read it.
func (w *worker) admit(ctx context.Context, _ order.Signed) (launch.Admission, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		for sleep(ctx, time.Second) == nil {
			activity.RecordHeartbeat(ctx)
		}
	}()
	a, err := w.judge(ctx, runOf(ctx))
	if err != nil {
		return launch.Admission{}, err
	}
	admission := launch.Admission{Verdict: a.Verdict}
	if a.Refusal == "" {
		admission.Notify = len(a.job.Notify) > 0
		if admission.Pin, err = w.pin(ctx, a); err != nil {
			admission.Error = err.Error()
		}
	}
	w.metrics.admitted(a, admission)
	w.log.Info("launch", "launch", a.record.ID, "user", a.User, "key", a.Key, "refusal", a.Refusal, "error", admission.Error)
	return admission, ctx.Err()
}

func (w *worker) pin(ctx context.Context, a *warrant) (*launch.Pin, error) {
	s, err := w.prepare(ctx, a, "")
	if err != nil {
		return nil, err
	}
	defer s.remove()
	listed, err := s.errand(ctx, child.List)
	if err != nil {
		return nil, err
	}

	approval := a.job.ApprovalOf(a.asked)
	pin := &launch.Pin{
		Revision: s.revision, Playbook: a.job.Playbook, Inventory: a.job.Inventory,
		Repeatable: a.job.Repeatable, HeartbeatTimeout: a.file.HeartbeatTimeout, Warnings: listed.Report.Warnings,
		Job: a.asked.Job, Plan: a.asked.Plan, Changes: a.asked.Changes(), Lock: a.asked.Changes() && !a.job.Concurrent,
		Approval: approval.Of, ApprovalTimeout: approval.Timeout,
	}
	hosts := listed.Hosts
	if a.asked.FailedIn != "" {
		if hosts, err = w.failedAmong(ctx, hosts, a.asked, pin); err != nil {
			return nil, err
		}
	}
	pin.Slices = max(1, min(cmp.Or(a.asked.Slices, a.job.Slices), len(hosts)))
	if pin.Hosts, err = launch.Put(ctx, w.cluster, a.record.Run, hosts); err != nil {
		return nil, err
	}
	return pin, nil
}

// failedAmong returns those of the sorted hosts that an earlier launch left undone.
func (w *worker) failedAmong(ctx context.Context, hosts []string, asked *order.Launch, pin *launch.Pin) (failed []string, err error) {
	run, err := w.cluster.Find(ctx, asked.FailedIn)
	if err != nil {
		return nil, err
	}
	earlier, err := w.cluster.Read(ctx, run)
	if err != nil {
		return nil, err
	}
	if o, err := earlier.Signed.Read(); err != nil || o.Launch == nil || o.Launch.Job != asked.Job {
		return nil, fmt.Errorf("%s is no launch of the job %s", run.ID, asked.Job)
	}
	if earlier.Open() {
		return nil, problem.New("%s has not ended", run.ID).Fix("wait for it, or cancel it")
	}
	var gone []string
	for _, h := range earlier.Results() {
		if h.State == launch.Succeeded || h.State == launch.Untouched {
			continue
		}
		if _, listed := slices.BinarySearch(hosts, h.Host); listed {
			failed = append(failed, h.Host)
		} else {
			gone = append(gone, h.Host)
		}
	}
	if len(gone) > 0 {
		pin.Warnings = append(pin.Warnings, fmt.Sprintf("the inventory lacks %d of the hosts that did not succeed, such as %s", len(gone), gone[0]))
	}
	if len(failed) == 0 {
		return nil, problem.New("%s left no host of the inventory to run again", run.ID).Fix("relaunch without --failed to run them all")
	}
	return failed, nil
}
