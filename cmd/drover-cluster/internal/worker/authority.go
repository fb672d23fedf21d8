package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/config"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/internal/problem"
)

// A warrant is a launch as this worker has judged it. The fields below the Verdict
// hold only if that is no refusal.
type warrant struct {
	launch.Verdict
	record *launch.Record
	file   *config.File
	asked  *order.Launch
	job    *config.Job
}

// errNoAnswer marks a failure of Temporal's, which another try may not meet.
var errNoAnswer = errors.New("cannot learn about the launch from Temporal")

// judge reads a launch from its history, and holds it against the workers' file. An
// error says that it could not be judged.
func (w *worker) judge(ctx context.Context, run launch.Run) (a *warrant, err error) {
	a = new(warrant)
	if a.file, err = config.Load(w.Config); err != nil {
		return nil, w.unreadable(err)
	}
	defer func() {
		if err != nil {
			err = fmt.Errorf("%w: %w", errNoAnswer, err)
		}
	}()
	if a.record, err = w.cluster.Read(ctx, run); err != nil {
		return nil, err
	}
	retention, err := w.cluster.Retention(ctx)
	if err != nil {
		return nil, err
	}
	if err := w.permit(a, retention); err != nil {
		a.Refusal = err.Error()
		return a, nil
	}
	// Whoever starts a workflow chooses whether its ID may be used again, so that
	// Temporal accepted this one proves nothing.
	for wait := 5 * time.Millisecond; ; wait = min(2*wait, time.Second) {
		first, err := w.cluster.Find(ctx, run.ID)
		if err != nil {
			return nil, err
		}
		if first.RunID != "" {
			if first != run {
				a.Refusal = launch.ErrReplayed.Error()
			}
			return a, nil
		}
		if err := sleep(ctx, wait); err != nil {
			return nil, err
		}
	}
}

// unreadable keeps a fault of the file from callers, since it may quote the file.
func (w *worker) unreadable(err error) error {
	w.log.Error("cannot read the workers' file", "error", err)
	return problem.New("the worker %s cannot read the workers' file", w.Name).Fix("see its log, and mend the file")
}

func (w *worker) permit(a *warrant, retention time.Duration) error {
	o, err := w.identify(a.file, a.record.Signed, &a.Verdict)
	switch {
	case err != nil:
		return err
	case o.Launch == nil:
		return errors.New("the order is not a launch")
	case a.record.ID != a.record.Signed.ID():
		return errors.New("the order is replayed under another id")
	case a.record.Started.Sub(o.Time).Abs() > order.Lifetime:
		return problem.New("the order has expired: it was not launched within %v of being signed", order.Lifetime).Fix("check your clock, and launch again")
	case retention > 0 && w.firstJudged(a.record).Sub(o.Time) > retention-order.Lifetime: // an earlier run may be forgotten by now
		return problem.New("the order has expired: it has waited for as long as Temporal keeps launches").Fix("launch again")
	}
	a.asked = o.Launch
	a.job, err = a.file.PermitOrder(a.User, a.Key, o)
	return err
}

// firstJudged returns when the cluster's workers found that a launch is the first of its
// order, or are finding so now. After that it may wait for longer than Temporal would
// remember an earlier one.
func (w *worker) firstJudged(r *launch.Record) time.Time {
	if r.Pin() != nil && r.AdmittedOn == w.cluster.Queue {
		return r.Admitted
	}
	return time.Now()
}

// identify returns an order that a user signed for this cluster, and notes in the
// verdict as much as it learns of who that was.
func (w *worker) identify(file *config.File, signed order.Signed, v *launch.Verdict) (order.Order, error) {
	o, key, err := signed.Verify()
	if err != nil {
		return o, err
	}
	v.Key = ssh.FingerprintSHA256(key)
	if v.User, err = file.Signatory(key, o); err == nil && o.Cluster != w.cluster.Cluster {
		err = errors.New("the order was signed for another namespace or queue")
	}
	return o, err
}

// judgeCancel lets a user cancel what is their own, or what they may launch. A cancel
// names its launch, so replaying one does nothing new.
func (w *worker) judgeCancel(ctx context.Context, signed order.Signed) (v launch.Verdict, err error) {
	file, err := config.Load(w.Config)
	if err != nil {
		return v, w.unreadable(err)
	}
	record, err := w.cluster.Read(ctx, runOf(ctx))
	if err != nil {
		return v, err
	}
	if err := w.permitCancel(file, record, signed, &v); err != nil {
		v.Refusal = err.Error()
	}
	w.log.Info("cancel", "launch", record.ID, "user", v.User, "key", v.Key, "refusal", v.Refusal)
	return v, nil
}

func (w *worker) permitCancel(file *config.File, record *launch.Record, signed order.Signed, v *launch.Verdict) error {
	o, err := w.identify(file, signed, v)
	if err != nil {
		return err
	}
	if o.Cancel == nil || o.Cancel.Launch != record.ID {
		return errors.New("the order is not to cancel this launch")
	}
	var launcher launch.Verdict
	target, err := w.identify(file, record.Signed, &launcher)
	switch {
	case target.Launch == nil:
		return errors.Join(errors.New("there is no launch to cancel"), err)
	case launcher.User == v.User:
		return nil
	}
	_, err = file.Permit(v.User, &order.Launch{Job: target.Launch.Job, Check: !target.Launch.Changes()})
	return err
}
