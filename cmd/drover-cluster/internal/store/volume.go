package store

import (
	"context"
	"errors"
	"time"

	enums "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/temporal"
	sdk "go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
)

// VolumeType is the type of a volume's workflow, and carries the version of its signals.
const VolumeType = "drover.volume.v1"

const (
	pageSignal = "page"

	// A volume looks at its launch after firstLook, and then ever more rarely.
	firstLook  = 5 * time.Second
	rarestLook = 2 * time.Hour
	// maxLife closes a volume that no worker ever comes back to.
	maxLife = 70 * 24 * time.Hour
)

// Register lets a worker close volumes.
func Register(w sdk.Worker, c *launch.Cluster) {
	w.RegisterWorkflowWithOptions(volumes{c}.hold, workflow.RegisterOptions{Name: VolumeType})
}

type volumes struct{ cluster *launch.Cluster }

// hold stays open for as long as a launch does, whatever becomes of the writer. Temporal's
// retention counts from a workflow's close, so a launch never outlives what it stored.
func (v volumes) hold(ctx workflow.Context, of launch.Run) error {
	ctx, _ = workflow.NewDisconnectedContext(ctx) // as in a launch, an unsigned cancel is not heard
	workflow.Go(ctx, func(ctx workflow.Context) {
		for pages := workflow.GetSignalChannel(ctx, pageSignal); ; {
			pages.Receive(ctx, nil) // they only had to reach the history
		}
	})
	ctx = workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{
		StartToCloseTimeout: 5 * time.Second, RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 1},
	})
	for wait := firstLook; ; wait = min(2*wait, rarestLook) {
		if err := workflow.Sleep(ctx, wait); err != nil {
			return err
		}
		var closed bool
		if err := workflow.ExecuteLocalActivity(ctx, v.launchClosed, of).Get(ctx, &closed); err == nil && closed {
			return nil
		}
	}
}

// launchClosed is named in histories, so it must keep its name.
func (v volumes) launchClosed(ctx context.Context, run launch.Run) (bool, error) {
	about, err := v.cluster.Temporal.DescribeWorkflow(ctx, run.ID, run.RunID)
	if err != nil {
		return is[*serviceerror.NotFound](err), nil // otherwise the next look will tell
	}
	return about.RawResponse.GetWorkflowExecutionInfo().GetStatus() != enums.WORKFLOW_EXECUTION_STATUS_RUNNING, nil
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
