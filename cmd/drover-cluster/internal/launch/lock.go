package launch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	enums "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

// A job's lock is a workflow with a fixed ID, and its holder is the launch whose child it is.
// Temporal runs one workflow of an ID at a time, which is all that exclusion rests on. Waiters
// go in the order of their clearances, which they read from Temporal's list of open launches.
const (
	lockWorkflow = "drover.lock.v1" // func(lease time.Duration)
	// waitWorkflow holds the polling, so that a launch's own history grows only when the
	// launch ahead of it changes.
	waitWorkflow  = "drover.wait.v1" // func(waiter) (ahead string)
	aheadActivity = "ahead"          // likewise
)

func lockID(queue, job string) string { return "drover.lock/" + queue + "/" + job }

// A clearance says since when a launch has been free to change a job's hosts, but for the lock.
type clearance struct {
	Job   string    `json:"job"`
	Since time.Time `json:"since"`
}

// A waiter is a launch that wants a job's lock, and knows that it is Behind another, or not yet.
type waiter struct {
	Launch Run    `json:"launch"`
	Job    string `json:"job"`
	Behind string `json:"behind,omitempty"`
}

// takeLock returns once the launch holds its job's lock, or work has ended.
func takeLock(ctx, work workflow.Context, pin *Pin) error {
	w := waiter{Launch: runOf(ctx), Job: pin.Job}
	for work.Err() == nil {
		waiting := workflow.WithChildOptions(work, workflow.ChildWorkflowOptions{WorkflowID: childID(ctx, "wait")})
		if err := workflow.ExecuteChildWorkflow(waiting, waitWorkflow, w).Get(ctx, &w.Behind); err != nil {
			return err
		}
		if w.Behind != "" {
			continue
		}
		lock := workflow.ExecuteChildWorkflow(workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
			WorkflowID:            lockID(workflow.GetInfo(ctx).TaskQueueName, pin.Job),
			WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE,
			ParentClosePolicy:     enums.PARENT_CLOSE_POLICY_REQUEST_CANCEL,
		}), lockWorkflow, pin.HeartbeatTimeout)
		if err := lock.GetChildWorkflowExecution().Get(ctx, nil); !is[*temporal.ChildWorkflowExecutionAlreadyStartedError](err) {
			return err
		}
	}
	return work.Err()
}

// holdLock ends a lease after its launch, whose slices may run for that long if it was terminated.
func holdLock(ctx workflow.Context, lease time.Duration) error {
	ctx.Done().Receive(ctx, nil)
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	return workflow.Sleep(ctx, lease)
}

func waitInLine(ctx workflow.Context, w waiter) (ahead string, err error) {
	err = workflow.ExecuteActivity(patiently(ctx), aheadActivity, w).Get(ctx, &ahead)
	return ahead, err
}

// ahead returns the ID of the launch that a waiter is behind, or "" if its turn has come.
// While there is nothing new to tell, it fails, and so is tried again.
func (c *Cluster) ahead(ctx context.Context, w waiter) (id string, err error) {
	if id, err = c.holder(ctx, w.Job); id == "" && err == nil {
		id, err = c.firstInLine(ctx, w)
	}
	if id != "" && id == w.Behind {
		return "", temporal.NewApplicationErrorWithOptions("waiting for "+id, "waiting", temporal.ApplicationErrorOptions{Category: temporal.ApplicationErrorCategoryBenign})
	}
	return id, err
}

// holder returns the ID of the launch that holds a job's lock, or "". It frees a lock that
// has outlived its use.
func (c *Cluster) holder(ctx context.Context, job string) (string, error) {
	lock, err := c.info(ctx, Run{ID: lockID(c.Queue, job)})
	if lock.GetStatus() != enums.WORKFLOW_EXECUTION_STATUS_RUNNING {
		return "", err
	}
	id, runID := lock.GetExecution().GetWorkflowId(), lock.GetExecution().GetRunId()
	parent := Run{lock.GetParentExecution().GetWorkflowId(), lock.GetParentExecution().GetRunId()}
	status := enums.WORKFLOW_EXECUTION_STATUS_COMPLETED // a lock without a launch guards nothing
	if parent.ID != "" {
		launch, err := c.info(ctx, parent)
		if err != nil {
			return "", err
		}
		status = launch.GetStatus()
	}
	switch status {
	case enums.WORKFLOW_EXECUTION_STATUS_RUNNING:
	case enums.WORKFLOW_EXECUTION_STATUS_COMPLETED: // so it has seen each slice to its end
		return "", unlessGone(c.Temporal.TerminateWorkflow(ctx, id, runID, "its launch has ended"))
	default: // in case the launch ended before it had learnt of its child
		err = unlessGone(c.Temporal.CancelWorkflow(ctx, id, runID))
	}
	return parent.ID, err
}

// firstInLine returns the ID of the open launch of a job that was cleared first, unless that is the waiter.
func (c *Cluster) firstInLine(ctx context.Context, w waiter) (string, error) {
	type place struct {
		Run
		since time.Time
	}
	var line []place
	join := func(info *workflowpb.WorkflowExecutionInfo) bool {
		if cleared := memoIn[clearance](info, clearedMemo); cleared.Job == w.Job {
			line = append(line, place{runIn(info), cleared.Since})
		}
		return true
	}
	own, err := c.info(ctx, w.Launch) // the list may lag
	if err != nil {
		return "", err
	}
	join(own)
	if err := c.list(ctx, c.launches()+` AND ExecutionStatus = "Running"`, join); err != nil {
		return "", fmt.Errorf("cannot list the open launches: %w", err)
	}
	slices.SortFunc(line, func(a, b place) int { return cmp.Or(a.since.Compare(b.since), cmp.Compare(a.ID, b.ID)) })
	for _, p := range line {
		if p.Run == w.Launch {
			break
		}
		switch info, err := c.info(ctx, p.Run); {
		case err != nil:
			return "", err
		case info.GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_RUNNING:
			return p.ID, nil
		}
	}
	return "", nil
}

// info returns nil for a workflow that Temporal does not have.
func (c *Cluster) info(ctx context.Context, run Run) (*workflowpb.WorkflowExecutionInfo, error) {
	about, err := c.describe(ctx, run)
	return about.GetWorkflowExecutionInfo(), unlessGone(err)
}

func unlessGone(err error) error {
	if is[*serviceerror.NotFound](err) {
		return nil
	}
	return err
}

// WaitsFor returns the ID of the launch that holds the job's hosts while this one waits, or "".
func (r *Record) WaitsFor() string {
	if !r.Open() || r.Cancelled() {
		return ""
	}
	return r.behind
}
