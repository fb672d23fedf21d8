package notice

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
)

// The names under which workers register the activities of the [Workflow].
const (
	ListActivity    = "list"    // func(launch.Occasion) []Delivery
	DeliverActivity = "deliver" // func(Delivery)
)

// With pauses that double from a second up to maxPause, the attempts span about two hours.
const (
	maxAttempts = 20
	maxPause    = 10 * time.Minute
)

// Queue returns the task queue of a cluster's notices. They have their own, so that
// webhooks which hang take no worker's time from admissions.
func Queue(queue string) string { return queue + ".notices" }

// A Delivery is one message to one webhook, which goes by its name in the workers' file.
type Delivery struct {
	launch.Occasion
	Event   Event  `json:"event"`
	Webhook string `json:"webhook"`
}

// Workflow is the [launch.NoticeWorkflow]. It makes an occasion's deliveries side by side,
// and fails with a line for each that was given up.
func Workflow(ctx workflow.Context, o launch.Occasion) error {
	ctx, _ = workflow.NewDisconnectedContext(ctx) // as for a launch, an unsigned cancel is not heard
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue:           Queue(workflow.GetInfo(ctx).TaskQueueName),
		StartToCloseTimeout: 6 * Timeout,
		RetryPolicy:         &temporal.RetryPolicy{MaximumAttempts: maxAttempts, MaximumInterval: maxPause},
	})
	var deliveries []Delivery
	if err := workflow.ExecuteActivity(ctx, ListActivity, o).Get(ctx, &deliveries); err != nil {
		return Final("no notice was sent: " + Reason(err))
	}
	var results []workflow.Future
	for _, d := range deliveries {
		results = append(results, workflow.ExecuteActivity(ctx, DeliverActivity, d))
	}
	var lost []string
	for i, d := range deliveries {
		if err := results[i].Get(ctx, nil); err != nil {
			lost = append(lost, fmt.Sprintf("the notice of %s did not reach the webhook %s: %s", d.Event, d.Webhook, Reason(err)))
		}
	}
	if len(lost) > 0 {
		return Final(strings.Join(lost, "\n"))
	}
	return nil
}

// Reason returns an error's text without what Temporal adds to it.
func Reason(err error) string {
	if cause, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		return cause.Message()
	}
	if _, ok := errors.AsType[*temporal.TimeoutError](err); ok {
		return "its worker did not report back"
	}
	return err.Error()
}

// GivenUp reports whether no attempt will follow the running activity's, if that ends with err.
func GivenUp(ctx context.Context, err error) bool {
	cause, ok := errors.AsType[*temporal.ApplicationError](err)
	return ok && cause.NonRetryable() || activity.GetInfo(ctx).Attempt >= maxAttempts
}

// Undelivered returns a line for each notice of a launch that was given up.
func Undelivered(ctx context.Context, c *launch.Cluster, run launch.Run) (lines []string, _ error) {
	request := &workflowservice.ListWorkflowExecutionsRequest{
		Namespace: c.Namespace,
		Query:     fmt.Sprintf(`WorkflowType = %q AND ParentRunId = %q AND ExecutionStatus = "Failed"`, launch.NoticeWorkflow, run.RunID),
	}
	for {
		page, err := c.Temporal.ListWorkflow(ctx, request)
		if err != nil {
			return nil, fmt.Errorf("cannot list the launch's notices: %w", err)
		}
		for _, info := range page.GetExecutions() {
			if err := c.Temporal.GetWorkflow(ctx, info.GetExecution().GetWorkflowId(), info.GetExecution().GetRunId()).Get(ctx, nil); err != nil {
				lines = append(lines, strings.Split(Reason(err), "\n")...)
			}
		}
		if request.NextPageToken = page.GetNextPageToken(); len(request.NextPageToken) == 0 {
			return lines, nil
		}
	}
}
