package launch

import (
	"crypto/rand"
	"errors"
	"time"

	enums "go.temporal.io/api/enums/v1"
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

	// stepsChange marks the histories that heed Notify, and a pin's Plan, Changes, Approval and Lock.
	stepsChange = "steps"
)

// A course is what the workflow knows of its launch.
type course struct {
	Admission
	inboxes []*inbox
	// answers has every question that has been asked, by ID, and nil until it is decided.
	answers map[string]*bool
}

// Workflow admits an order, and takes the steps that its pin lists: a plan, an approval,
// the job's lock, and the slices. It decides only what happens next: its history is the
// result, and each activity checks its own authority.
func Workflow(ctx workflow.Context, signed order.Signed) error {
	// A cancel through Temporal itself bears no signature, so it is not heard.
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	work, stop := workflow.WithCancel(ctx)
	c := &course{answers: map[string]*bool{}}
	c.inboxes = append(c.inboxes, hear(ctx, cancelSignal, func(ctx workflow.Context, cancel order.Signed) {
		if accepted(ctx, cancel) {
			stop()
		}
	}))
	hear(ctx, pageSignal, func(workflow.Context, []byte) {}) // they only had to reach the history

	err := workflow.ExecuteActivity(retried(work, AdmitTimeout), AdmitActivity, signed).Get(work, &c.Admission)
	if err := c.settle(ctx); err != nil || work.Err() != nil {
		return err
	}
	if err != nil {
		return err
	}
	switch {
	// While workers are being upgraded, a new one may admit a launch, and an old one go on with it.
	case workflow.GetVersion(ctx, stepsChange, workflow.DefaultVersion, 1) == workflow.DefaultVersion:
		if c.Pin != nil {
			c.runSlices(work, SliceActivity)
		}
		return c.settle(ctx)
	case c.Pin != nil:
		if err = c.run(ctx, work); work.Err() != nil {
			err = nil
		}
	}
	c.notify(ctx, "")
	return errors.Join(err, c.settle(ctx))
}

// run takes the pin's steps. A cancel ends work, and nothing ends ctx.
func (c *course) run(ctx, work workflow.Context) error {
	pin := c.Pin
	if pin.Plans() {
		if c.runSlices(work, PlanActivity); pin.Plan {
			return nil
		}
	}
	if pin.Changes {
		c.inboxes = append(c.inboxes, hear(ctx, answerSignal, c.judge))
	}
	if pin.Approval != "" {
		if approved, err := c.approved(ctx, work); !approved {
			return err
		}
	}
	if pin.Changes {
		if err := workflow.UpsertMemo(ctx, map[string]any{clearedMemo: clearance{pin.Job, workflow.Now(ctx)}}); err != nil {
			return err
		}
		hear(ctx, promptSignal, c.prompted)
	}
	if pin.Lock {
		if err := takeLock(ctx, work, pin); err != nil {
			return err
		}
	}
	c.runSlices(work, SliceActivity)
	return nil
}

// An inbox takes the signals of one name, one at a time.
type inbox struct {
	signals workflow.ReceiveChannel
	busy    bool
}

func hear[T any](ctx workflow.Context, signal string, handle func(workflow.Context, T)) *inbox {
	in := &inbox{signals: workflow.GetSignalChannel(ctx, signal)}
	workflow.Go(ctx, func(ctx workflow.Context) {
		for {
			var v T
			in.signals.Receive(ctx, &v)
			in.busy = true
			handle(ctx, v)
			in.busy = false
		}
	})
	return in
}

// settle waits until every order that has arrived has its verdict.
func (c *course) settle(ctx workflow.Context) error {
	return workflow.Await(ctx, func() bool {
		for _, in := range c.inboxes {
			if in.busy || in.signals.Len() > 0 {
				return false
			}
		}
		return true
	})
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

// runSlices runs one of the two activities for each slice.
func (c *course) runSlices(ctx workflow.Context, activity string) {
	running := workflow.NewWaitGroup(ctx)
	for index := 1; index <= c.Pin.Slices; index++ {
		running.Go(ctx, func(ctx workflow.Context) { runSlice(ctx, c.Pin, activity, index) })
	}
	running.Wait(ctx)
}

func runSlice(ctx workflow.Context, pin *Pin, activity string, index int) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue:           SliceQueue(workflow.GetInfo(ctx).TaskQueueName),
		StartToCloseTimeout: sliceTimeout,
		HeartbeatTimeout:    pin.HeartbeatTimeout,
		WaitForCancellation: true,
		// Temporal would repeat whatever failed, and leave no trace of it in the history.
		RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 1},
	})
	// After a lost apply, the hosts may no longer be as the plan found them.
	repeatable := pin.Repeatable && (activity == PlanActivity || !pin.Plans())
	for attempts, runs := 0, 0; attempts < maxAttempts && runs < MaxRuns && ctx.Err() == nil; attempts++ {
		var outcome Outcome
		if err := workflow.ExecuteActivity(ctx, activity, index).Get(ctx, &outcome); err != nil {
			outcome.Fate = fateOf(err)
		}
		if !outcome.Fate.Permits(repeatable) {
			return
		}
		if outcome.Fate == Lost {
			runs++
		}
	}
}

// Permits reports whether another attempt may follow.
func (f Fate) Permits(repeatable bool) bool { return f == Unbegun || f == Lost && repeatable }

// NoticeWorkflow is started, and left to itself, when a launch whose admission has Notify
// asks a question or is about to close. It takes an Occasion.
const NoticeWorkflow = "drover.notice.v1"

// An Occasion is a reason to look at a launch. Anyone can claim one, so only the record counts.
type Occasion struct {
	Launch   Run    `json:"launch"`
	Question string `json:"question,omitempty"` // its ID; "" for the launch's end
}

func (c *course) notify(ctx workflow.Context, question string) {
	if !c.Notify {
		return
	}
	run := runOf(ctx)
	notice := workflow.ExecuteChildWorkflow(workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
		WorkflowID: childID(ctx, "notice"), ParentClosePolicy: enums.PARENT_CLOSE_POLICY_ABANDON,
	}), NoticeWorkflow, Occasion{run, question})
	if err := notice.GetChildWorkflowExecution().Get(ctx, nil); err != nil {
		workflow.GetLogger(ctx).Error("cannot start a notice", "error", err)
	}
}

// childID returns an ID that nobody can have taken first.
func childID(ctx workflow.Context, kind string) string {
	var random string
	_ = workflow.SideEffect(ctx, func(workflow.Context) any { return rand.Text() }).Get(&random) // it is a string
	return runOf(ctx).ID + "." + kind + "." + random
}

func runOf(ctx workflow.Context) Run {
	execution := workflow.GetInfo(ctx).WorkflowExecution
	return Run{execution.ID, execution.RunID}
}
