package launch

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
)

const (
	// MaxRuns is how often a repeatable slice may begin.
	MaxRuns = 3
	// maxAttempts also counts those that never began.
	maxAttempts = 10

	// AdmitTimeout bounds fetching a project and listing its hosts.
	AdmitTimeout = 15 * time.Minute
	sliceTimeout = 30 * 24 * time.Hour
	briefTimeout = 10 * time.Second
)

// Workflow admits an order, and runs its slices. It decides only what happens next:
// its history is the result, and each activity checks its own authority.
func Workflow(ctx workflow.Context, signed order.Signed) error {
	// A cancel through Temporal itself bears no signature, so it is not heard.
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	work, stop := workflow.WithCancel(ctx)
	cancels := workflow.GetSignalChannel(ctx, cancelSignal)
	judging := false
	workflow.Go(ctx, func(ctx workflow.Context) {
		for {
			var cancel order.Signed
			cancels.Receive(ctx, &cancel)
			judging = true
			if accepted(ctx, cancel) {
				stop()
			}
			judging = false
		}
	})
	workflow.Go(ctx, func(ctx workflow.Context) {
		for pages := workflow.GetSignalChannel(ctx, pageSignal); ; {
			pages.Receive(ctx, nil) // they only had to reach the history
		}
	})
	judged := func() error {
		return workflow.Await(ctx, func() bool { return !judging && cancels.Len() == 0 })
	}

	var admission Admission
	err := workflow.ExecuteActivity(retried(work, AdmitTimeout), AdmitActivity, signed).Get(work, &admission)
	if err := judged(); err != nil || work.Err() != nil {
		return err
	}
	if err != nil || admission.Pin == nil {
		return err
	}
	running := workflow.NewWaitGroup(ctx)
	for index := 1; index <= admission.Pin.Slices; index++ {
		running.Go(work, func(ctx workflow.Context) { runSlice(ctx, admission.Pin, index) })
	}
	running.Wait(ctx)
	return judged()
}

// retried is for activities that touch no host.
func retried(ctx workflow.Context, timeout time.Duration) workflow.Context {
	return workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: timeout,
		HeartbeatTimeout:    briefTimeout,
		RetryPolicy:         &temporal.RetryPolicy{MaximumAttempts: 5},
	})
}

func accepted(ctx workflow.Context, cancel order.Signed) bool {
	var verdict Verdict
	if err := workflow.ExecuteActivity(retried(ctx, briefTimeout), CancelActivity, cancel).Get(ctx, &verdict); err != nil || verdict.Refusal != "" {
		return false
	}
	// Temporal's cancel carries no details, so slices look this up.
	if o, err := cancel.Read(); err == nil && o.Cancel.Kill {
		if err := workflow.UpsertMemo(ctx, map[string]any{killMemo: true}); err != nil {
			workflow.GetLogger(ctx).Error("cannot have running tasks killed", "error", err)
		}
	}
	return true
}

func runSlice(ctx workflow.Context, pin *Pin, index int) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue:           SliceQueue(workflow.GetInfo(ctx).TaskQueueName),
		StartToCloseTimeout: sliceTimeout,
		HeartbeatTimeout:    pin.HeartbeatTimeout,
		WaitForCancellation: true,
		// Temporal would repeat whatever failed, and leave no trace of it in the history.
		RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 1},
	})
	for attempts, runs := 0, 0; attempts < maxAttempts && runs < MaxRuns && ctx.Err() == nil; attempts++ {
		var outcome Outcome
		if err := workflow.ExecuteActivity(ctx, SliceActivity, index).Get(ctx, &outcome); err != nil {
			outcome.Fate = fateOf(err)
		}
		if !outcome.Fate.Permits(pin.Repeatable) {
			return
		}
		if outcome.Fate == Lost {
			runs++
		}
	}
}

// Permits reports whether another attempt may follow.
func (f Fate) Permits(repeatable bool) bool { return f == Unbegun || f == Lost && repeatable }
