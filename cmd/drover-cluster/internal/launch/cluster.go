package launch

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	enums "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/internal/problem"
)

// A Cluster is one cluster's launches and workers, in Temporal.
type Cluster struct {
	order.Cluster
	Temporal client.Client
}

// ErrReplayed is the refusal of an order that has been launched before.
var ErrReplayed = problem.New("this order has been launched before").Fix("launch the job again, which signs a new one")

// Start hands an order to the workers.
func (c *Cluster) Start(ctx context.Context, signed order.Signed) (Run, error) {
	run, err := c.Temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID:                    signed.ID(),
		TaskQueue:             c.Queue,
		WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE,

		WorkflowExecutionErrorWhenAlreadyStarted: true,
	}, WorkflowType, signed)
	if is[*serviceerror.WorkflowExecutionAlreadyStarted](err) {
		return Run{}, ErrReplayed
	} else if err != nil {
		return Run{}, problem.New("cannot launch: %w", err).Fix("before you try again, see whether history lists %s", signed.ID())
	}
	return Run{run.GetID(), run.GetRunID()}, nil
}

// Cancel hands the workers an order to cancel. Their verdict comes in the record.
func (c *Cluster) Cancel(ctx context.Context, run Run, signed order.Signed) error {
	return c.Temporal.SignalWorkflow(ctx, run.ID, run.RunID, cancelSignal, signed)
}

// Killed reports whether a cancel has asked that running tasks be killed.
func (c *Cluster) Killed(ctx context.Context, run Run) bool {
	about, _ := c.describe(ctx, run) // the next heartbeat asks again
	return about.GetWorkflowExecutionInfo().GetMemo().GetFields()[killMemo] != nil
}

func (c *Cluster) describe(ctx context.Context, run Run) (*workflowservice.DescribeWorkflowExecutionResponse, error) {
	about, err := c.Temporal.DescribeWorkflow(ctx, run.ID, run.RunID)
	if err != nil {
		return nil, err
	}
	return about.RawResponse, nil
}

// Read returns a launch's record, as far as it has got.
func (c *Cluster) Read(ctx context.Context, run Run) (*Record, error) {
	r := newRecord(run)
	for events := c.Temporal.GetWorkflowHistory(ctx, run.ID, run.RunID, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		e, err := events.Next()
		if is[*serviceerror.NotFound](err) {
			return nil, problem.New("there is no launch %s: %w", run.ID, err).Fix("drover-cluster history lists them")
		} else if err != nil {
			return nil, err
		}
		if err := r.apply(e); err != nil {
			return nil, fmt.Errorf("cannot read the launch %s: %w", run.ID, err)
		}
	}
	return r, nil
}

// Refresh returns a record that is up to date, and has the progress of running
// slices. It reads the history again only if that has grown.
func (c *Cluster) Refresh(ctx context.Context, r *Record) (*Record, error) {
	about, err := c.describe(ctx, r.Run)
	if err != nil {
		return nil, err
	}
	if about.GetWorkflowExecutionInfo().GetHistoryLength() != r.length {
		if r, err = c.Read(ctx, r.Run); err != nil {
			return nil, err
		}
	}
	for _, pending := range about.GetPendingActivities() {
		for _, attempt := range r.Attempts {
			if attempt.ActivityID == pending.GetActivityId() && attempt.Fate == "" {
				attempt.Worker = workerOf(pending.GetLastWorkerIdentity()).Name
				err = errors.Join(err, payloads.FromPayloads(pending.GetHeartbeatDetails(), &attempt.Progress))
			}
		}
	}
	return r, err
}

// Await returns when a launch has closed, or after a while.
func (c *Cluster) Await(ctx context.Context, run Run, while time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, while)
	defer cancel()
	closed := make(chan struct{})
	go func() {
		// Temporal ends a long poll a second before its deadline, so this one has none.
		poll, stop := context.WithCancel(context.WithoutCancel(ctx))
		defer context.AfterFunc(ctx, stop)()
		defer stop()
		if events := c.Temporal.GetWorkflowHistory(poll, run.ID, run.RunID, true, enums.HISTORY_EVENT_FILTER_TYPE_CLOSE_EVENT); events.HasNext() {
			if _, err := events.Next(); err == nil {
				close(closed)
			}
		}
	}()
	select {
	case <-closed:
	case <-ctx.Done():
	}
}

var idForm = regexp.MustCompile(`^[0-9a-f]{16}$`)

// Find returns the first run of an ID, which is the one that counts. Its RunID is
// "" if Temporal has not listed any yet.
func (c *Cluster) Find(ctx context.Context, id string) (Run, error) {
	if !idForm.MatchString(id) {
		return Run{}, problem.New("%.80q is not a launch's id", id).Fix("drover-cluster history lists them")
	}
	var first *workflowpb.WorkflowExecutionInfo
	err := c.list(ctx, fmt.Sprintf("WorkflowId = %q", id), func(info *workflowpb.WorkflowExecutionInfo) bool {
		if first == nil || !info.GetStartTime().AsTime().After(first.GetStartTime().AsTime()) {
			first = info
		}
		return true
	})
	return Run{id, first.GetExecution().GetRunId()}, err
}

// Latest returns up to n launches, the open ones and then the newest.
func (c *Cluster) Latest(ctx context.Context, n int, onlyOpen bool) (runs []Run, err error) {
	query := fmt.Sprintf("WorkflowType = %q AND TaskQueue = %q", WorkflowType, c.Queue)
	if onlyOpen {
		query += ` AND ExecutionStatus = "Running"`
	}
	err = c.list(ctx, query, func(info *workflowpb.WorkflowExecutionInfo) bool {
		runs = append(runs, Run{info.GetExecution().GetWorkflowId(), info.GetExecution().GetRunId()})
		return len(runs) < n
	})
	return runs, err
}

func (c *Cluster) list(ctx context.Context, query string, yield func(*workflowpb.WorkflowExecutionInfo) bool) error {
	request := &workflowservice.ListWorkflowExecutionsRequest{Namespace: c.Namespace, Query: query}
	for {
		page, err := c.Temporal.ListWorkflow(ctx, request)
		if err != nil {
			return err
		}
		for _, info := range page.GetExecutions() {
			if !yield(info) {
				return nil
			}
		}
		if request.NextPageToken = page.GetNextPageToken(); len(request.NextPageToken) == 0 {
			return nil
		}
	}
}

// Retention returns how long Temporal keeps a launch that has closed.
func (c *Cluster) Retention(ctx context.Context) (time.Duration, error) {
	about, err := c.Temporal.WorkflowService().DescribeNamespace(ctx, &workflowservice.DescribeNamespaceRequest{Namespace: c.Namespace})
	return about.GetConfig().GetWorkflowExecutionRetentionTtl().AsDuration(), err
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
