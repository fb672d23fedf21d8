package launch

import (
	"context"
	"fmt"
	"strings"
	"time"

	enums "go.temporal.io/api/enums/v1"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
)

const (
	// TickWorkflow is the type of the workflow that a schedule starts.
	TickWorkflow = "drover.tick.v1"
	// MaxDelay is how long after its time a schedule may still launch. The order bears that time, and must not expire.
	MaxDelay = order.Lifetime - time.Minute

	tickMemo = "tick"
)

// A Tick is the claim that a Schedule is Due. Anyone can make one.
type Tick struct {
	Schedule string
	Due      time.Time
}

// A Consent is a worker's answer to a Tick: an order, or why there is none.
type Consent struct {
	Signed  order.Signed `json:"signed,omitzero"`
	Refusal string       `json:"refusal,omitempty"`
}

// A tickResult is what a tick came to, in its workflow's memo.
type tickResult struct {
	Launch  string `json:"launch,omitempty"`
	Skipped string `json:"skipped,omitempty"`
}

// TickID returns the ID that Temporal gives a tick's workflow.
func (c *Cluster) TickID(t Tick) string {
	return c.ScheduleID(t.Schedule) + "-" + t.Due.UTC().Format(time.RFC3339)
}

// TickOf reads a workflow's ID. A tick has only the one, so all its workflows can be found.
func (c *Cluster) TickOf(id string) (t Tick, ok bool) {
	cut := len(id) - len("-2006-01-02T15:04:05Z")
	if cut < 0 {
		return t, false
	}
	t.Schedule, ok = c.scheduleName(id[:cut])
	t.Due, _ = time.Parse(time.RFC3339, id[cut+1:]) // what is no time gives another ID
	return t, ok && c.TickID(t) == id
}

// LaunchOf returns the ID of the launch that a tick has led to, or "".
func (c *Cluster) LaunchOf(ctx context.Context, t Tick) (id string, err error) {
	err = c.list(ctx, fmt.Sprintf("WorkflowId = %q", c.TickID(t)), func(info *workflowpb.WorkflowExecutionInfo) bool {
		id = memoIn[tickResult](info, tickMemo).Launch
		return id == ""
	})
	return id, err
}

// Ticker returns the [TickWorkflow]. It has consent judge its own ID, starts the launch that this has signed,
// and stays open for as long as that does, so that Temporal skips the times that would overlap it.
func Ticker(consent func(ctx context.Context, id string) (Consent, error)) func(workflow.Context) error {
	return func(ctx workflow.Context) error {
		ctx, _ = workflow.NewDisconnectedContext(ctx) // a cancel through Temporal itself bears no signature
		// As a local activity it does not queue behind admissions, and is recorded together with the launch's start.
		judging := workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{
			ScheduleToCloseTimeout: MaxDelay, StartToCloseTimeout: time.Minute,
			RetryPolicy: &temporal.RetryPolicy{MaximumInterval: 5 * time.Second},
		})
		var answer Consent
		if err := workflow.ExecuteLocalActivity(judging, consent, workflow.GetInfo(ctx).WorkflowExecution.ID).Get(ctx, &answer); err != nil {
			answer.Refusal, _, _ = strings.Cut("no worker could judge it: "+Cause(err), "\n")
		}
		if answer.Refusal != "" {
			return workflow.UpsertMemo(ctx, map[string]any{tickMemo: tickResult{Skipped: answer.Refusal}})
		}
		id := answer.Signed.ID()
		if err := workflow.UpsertMemo(ctx, map[string]any{tickMemo: tickResult{Launch: id}}); err != nil {
			return err
		}
		starting := workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
			WorkflowID: id, Memo: Memo(answer.Signed),
			WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE, ParentClosePolicy: enums.PARENT_CLOSE_POLICY_ABANDON,
		})
		_ = workflow.ExecuteChildWorkflow(starting, WorkflowType, answer.Signed).Get(ctx, nil) // its own record tells
		return nil
	}
}
