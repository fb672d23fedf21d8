package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	enums "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	sdk "go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/internal/problem"
)

// A Cluster is one cluster's launches and workers, in Temporal.
type Cluster struct {
	order.Cluster
	Temporal client.Client
}

// Register gives a worker the workflows of a launch, and the activities that need only Temporal.
func (c *Cluster) Register(r worker.Registry) {
	r.RegisterWorkflowWithOptions(Workflow, workflow.RegisterOptions{Name: WorkflowType})
	r.RegisterWorkflowWithOptions(holdLock, workflow.RegisterOptions{Name: lockWorkflow})
	r.RegisterWorkflowWithOptions(waitInLine, workflow.RegisterOptions{Name: waitWorkflow})
	r.RegisterActivityWithOptions(c.ahead, sdk.RegisterOptions{Name: aheadActivity})
	r.RegisterActivityWithOptions(c.question, sdk.RegisterOptions{Name: questionActivity})
}

// ErrReplayed is the refusal of an order that has been launched before.
var ErrReplayed = problem.New("this order has been launched before").Fix("launch the job again, which signs a new one")

// Start hands an order to the workers.
func (c *Cluster) Start(ctx context.Context, signed order.Signed) (Run, error) {
	run, err := c.Temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID:                    signed.ID(),
		TaskQueue:             c.Queue,
		Memo:                  Memo(signed),
		WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE,

		WorkflowExecutionErrorWhenAlreadyStarted: true,
	}, WorkflowType, signed)
	if is[*serviceerror.WorkflowExecutionAlreadyStarted](err) {
		return Run{}, ErrReplayed
	} else if err != nil {
		return Run{}, problem.New("cannot launch: %w", err).Fix("before you try again, see whether history lists %s", signed.ID())
	}
	c.awaitListed(ctx, run.GetID())
	return Run{run.GetID(), run.GetRunID()}, nil
}

// awaitListed gives Temporal's list, which lags, a while to show a launch. Until it does, [Last] means another.
func (c *Cluster) awaitListed(ctx context.Context, id string) {
	ctx, cancel := context.WithTimeout(ctx, briefTimeout)
	defer cancel()
	for wait := 5 * time.Millisecond; ; wait = min(2*wait, 500*time.Millisecond) {
		if first, err := c.Find(ctx, id); err != nil || first.RunID != "" {
			return
		}
		time.Sleep(wait)
	}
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
		attempt := r.attemptOf(pending.GetActivityId())
		if attempt == nil {
			continue
		}
		var progress Progress
		err = errors.Join(err, payloads.FromPayloads(pending.GetHeartbeatDetails(), &progress))
		// A launch that was terminated keeps its pending activities, and only they name its logs.
		if attempt.Log = cmp.Or(attempt.Log, progress.Log); attempt.Fate == "" {
			attempt.Worker, attempt.Progress = workerOf(pending.GetLastWorkerIdentity()).Name, progress
			if beat := pending.GetLastHeartbeatTime(); beat != nil {
				attempt.Heard = beat.AsTime()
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

// Last stands for the ID of the launch that was started last, by anyone.
const Last = "last"

// Find returns the first run of an ID, which is the one that counts. Its RunID is
// "" if Temporal has not listed any yet. The ID may be [Last].
func (c *Cluster) Find(ctx context.Context, id string) (_ Run, err error) {
	if id == Last {
		if id, err = c.last(ctx); err != nil {
			return Run{}, err
		}
	}
	if !idForm.MatchString(id) {
		return Run{}, problem.New("%.80q is not a launch's id", id).Fix("drover-cluster history lists them")
	}
	var first *workflowpb.WorkflowExecutionInfo
	err = c.list(ctx, fmt.Sprintf("WorkflowId = %q", id), func(info *workflowpb.WorkflowExecutionInfo) bool {
		if first == nil || !info.GetStartTime().AsTime().After(first.GetStartTime().AsTime()) {
			first = info
		}
		return true
	})
	return Run{id, first.GetExecution().GetRunId()}, err
}

func (c *Cluster) last(ctx context.Context) (id string, err error) {
	var latest time.Time
	// The open ones come first, and then the others by when they closed, the newest first.
	err = c.list(ctx, c.launches(), func(info *workflowpb.WorkflowExecutionInfo) bool {
		if started := info.GetStartTime().AsTime(); started.After(latest) && idForm.MatchString(runIn(info).ID) {
			id, latest = runIn(info).ID, started
		}
		return info.GetCloseTime() == nil || info.GetCloseTime().AsTime().After(latest)
	})
	if err == nil && id == "" {
		err = problem.New("there is no launch on the queue %s", c.Queue).Fix("check --queue and --namespace, or launch a job")
	}
	return id, err
}

// launches is the query for the cluster's launches.
func (c *Cluster) launches() string {
	return fmt.Sprintf("WorkflowType = %q AND TaskQueue = %q", WorkflowType, c.Queue)
}

func runIn(info *workflowpb.WorkflowExecutionInfo) Run {
	return Run{info.GetExecution().GetWorkflowId(), info.GetExecution().GetRunId()}
}

// Latest returns up to n launches, the open ones and then the newest.
func (c *Cluster) Latest(ctx context.Context, n int, onlyOpen bool) (runs []Run, err error) {
	query := c.launches()
	if onlyOpen {
		query += ` AND ExecutionStatus = "Running"`
	}
	err = c.list(ctx, query, func(info *workflowpb.WorkflowExecutionInfo) bool {
		runs = append(runs, runIn(info))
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
