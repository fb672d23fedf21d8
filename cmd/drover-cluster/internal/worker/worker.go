// Package worker admits launches and runs their slices. Call [Serve].
//
// A worker trusts its own file and an order's signature. It does not trust the
// workflow, so each activity establishes its own authority.
package worker

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"time"

	"go.temporal.io/sdk/activity"
	sdk "go.temporal.io/sdk/worker"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/checkout"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/runtime"
)

// Options describe a worker.
type Options struct {
	launch.Worker
	// Config is the workers' file. It is read for each order and slice, so a change
	// needs no restart.
	Config string
	// Closing Drain ends the worker once its slices have ended.
	Drain <-chan struct{}
	// Metrics is the address at which to serve them, if any.
	Metrics string
}

type worker struct {
	Options
	cluster *launch.Cluster
	log     *slog.Logger
	dir     string // for copies of projects
	mirrors *checkout.Mirrors
	room    *room
	metrics *metrics
	quit    context.Context
}

const (
	// maxAdmissions bounds the processes that list hosts.
	maxAdmissions = 8
	// linger lets a cluster's last worker close the launches whose slices it has just ended.
	linger  = time.Second
	forever = 100 * 365 * 24 * time.Hour
)

// Serve works until it has drained. When ctx ends, it kills its slices' tasks too.
func Serve(ctx context.Context, c *launch.Cluster, o Options) error {
	dir, err := os.MkdirTemp("", "drover-cluster-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	w := &worker{
		Options: o, cluster: c, log: slog.With("worker", o.Name), quit: ctx,
		dir: dir, mirrors: &checkout.Mirrors{Dir: dir}, room: newRoom(o.Capacity, runtime.Capacity()),
	}

	w.metrics = newMetrics(w)
	serving, stop := context.WithCancel(ctx)
	defer stop()
	if err := w.serveMetrics(serving); err != nil {
		return err
	}

	fatal := make(chan error, 2)
	options := sdk.Options{Identity: o.Identity(), OnFatalError: func(err error) { fatal <- err }, DisableEagerActivities: true}
	slices, err := w.sliceWorker(options)
	if err != nil {
		return err
	}
	notices := w.noticeWorker(options)
	if err := notices.Start(); err != nil {
		return err
	}
	defer notices.Stop()
	control := w.controlWorker(options)
	if err := control.Start(); err != nil {
		return err
	}
	defer control.Stop()
	if err := slices.Start(); err != nil {
		return err
	}
	go w.watchFile(serving, w.syncSchedules)
	go w.prune(serving)
	w.log.Info("ready", "capacity", o.Capacity, "namespace", c.Namespace, "queue", c.Queue)
	select {
	case err = <-fatal:
	case <-o.Drain:
	case <-ctx.Done():
	}
	w.log.Info("taking no more slices, and waiting for those that run; a second signal kills their tasks")
	slices.Stop()
	time.Sleep(linger)
	return err
}

func (w *worker) controlWorker(o sdk.Options) sdk.Worker {
	o.MaxConcurrentActivityExecutionSize = maxAdmissions
	o.StickyScheduleToStartTimeout = time.Second // what a launch waits for a worker that has died
	control := sdk.New(w.cluster.Temporal, w.cluster.Queue, o)
	w.cluster.Register(control)
	control.RegisterActivityWithOptions(w.admit, activity.RegisterOptions{Name: launch.AdmitActivity})
	control.RegisterActivityWithOptions(w.judgeCancel, activity.RegisterOptions{Name: launch.CancelActivity})
	control.RegisterActivityWithOptions(w.judgeAnswer, activity.RegisterOptions{Name: launch.AnswerActivity})
	w.registerAsks(control)
	w.registerNotices(control)
	w.registerSchedules(control)
	return control
}

func (w *worker) sliceWorker(o sdk.Options) (sdk.Worker, error) {
	unused, err := sdk.NewFixedSizeSlotSupplier(2)
	if err != nil {
		return nil, err
	}
	o.DisableWorkflowWorker, o.WorkerStopTimeout, o.MaxConcurrentActivityTaskPollers = true, forever, 1
	o.Tuner, err = sdk.NewCompositeTuner(sdk.CompositeTunerOptions{
		ActivitySlotSupplier: w.room, WorkflowSlotSupplier: unused, LocalActivitySlotSupplier: unused,
		NexusSlotSupplier: unused, SessionActivitySlotSupplier: unused,
	})
	if err != nil {
		return nil, errors.Join(errors.New("cannot set the worker's capacity"), err)
	}
	slices := sdk.New(w.cluster.Temporal, launch.SliceQueue(w.cluster.Queue), o)
	slices.RegisterActivityWithOptions(w.slice, activity.RegisterOptions{Name: launch.SliceActivity})
	slices.RegisterActivityWithOptions(w.slice, activity.RegisterOptions{Name: launch.PlanActivity})
	return slices, nil
}

func runOf(ctx context.Context) launch.Run {
	execution := activity.GetInfo(ctx).WorkflowExecution
	return launch.Run{ID: execution.ID, RunID: execution.RunID}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
