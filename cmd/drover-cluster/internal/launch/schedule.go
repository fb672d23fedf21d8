package launch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	common "go.temporal.io/api/common/v1"
	enums "go.temporal.io/api/enums/v1"
	schedulepb "go.temporal.io/api/schedule/v1"
	"go.temporal.io/api/serviceerror"
	taskqueue "go.temporal.io/api/taskqueue/v1"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
)

// A Declared is what the workers' file says of a schedule. Temporal keeps it only to be shown.
type Declared struct {
	Job      string `json:"job"`
	Cron     string `json:"cron"`
	TimeZone string `json:"time_zone"`
	Plan     bool   `json:"plan,omitempty"`
	Check    bool   `json:"check,omitempty"`
}

// A Schedule is one of Temporal's, which starts a [Tick] at each of its Times.
type Schedule struct {
	Declared
	Times  *schedulepb.ScheduleSpec
	Paused bool
}

// ScheduleID returns what Temporal calls a schedule of the cluster. A name holds no slash, so no two queues share an ID.
func (c *Cluster) ScheduleID(name string) string { return "drover/" + c.Queue + "/" + name }

func (c *Cluster) scheduleName(id string) (string, bool) {
	name, ok := strings.CutPrefix(id, c.ScheduleID(""))
	return name, ok && order.Name.MatchString(name)
}

// ScheduleNames returns the names of the cluster's schedules, sorted. Temporal lists a change only after a moment.
func (c *Cluster) ScheduleNames(ctx context.Context) (names []string, err error) {
	entries, err := c.Temporal.ScheduleClient().List(ctx, client.ScheduleListOptions{})
	for err == nil && entries.HasNext() {
		var entry *client.ScheduleListEntry
		if entry, err = entries.Next(); err == nil {
			if name, ours := c.scheduleName(entry.ID); ours {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names, err
}

// SetSchedules makes these the cluster's only schedules. Several workers may call it at once.
func (c *Cluster) SetSchedules(ctx context.Context, wanted map[string]Schedule) error {
	var faults []error
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if err := c.setSchedule(ctx, name, wanted[name]); err != nil {
			faults = append(faults, fmt.Errorf("cannot give Temporal the schedule %s: %w", name, err))
		}
	}
	names, err := c.ScheduleNames(ctx)
	if err != nil && (len(wanted) > 0 || !is[*serviceerror.PermissionDenied](err)) { // a cluster without schedules needs no right to them
		faults = append(faults, fmt.Errorf("cannot list Temporal's schedules: %w", err))
	}
	for _, name := range names {
		if _, stays := wanted[name]; stays {
			continue
		}
		if err := c.Temporal.ScheduleClient().GetHandle(ctx, c.ScheduleID(name)).Delete(ctx); err != nil && !is[*serviceerror.NotFound](err) {
			faults = append(faults, fmt.Errorf("cannot remove the schedule %s from Temporal: %w", name, err))
		}
	}
	return errors.Join(faults...)
}

func (c *Cluster) setSchedule(ctx context.Context, name string, s Schedule) error {
	input, err := payloads.ToPayloads(s.Declared)
	if err != nil {
		return err
	}
	id, service := c.ScheduleID(name), c.Temporal.WorkflowService()
	wanted := &schedulepb.Schedule{
		Spec: s.Times, State: &schedulepb.ScheduleState{Paused: s.Paused},
		Policies: &schedulepb.SchedulePolicies{OverlapPolicy: enums.SCHEDULE_OVERLAP_POLICY_SKIP, CatchupWindow: durationpb.New(MaxDelay)},
		Action: &schedulepb.ScheduleAction{Action: &schedulepb.ScheduleAction_StartWorkflow{StartWorkflow: &workflowpb.NewWorkflowExecutionInfo{
			WorkflowId: id, WorkflowType: &common.WorkflowType{Name: TickWorkflow}, Input: input,
			TaskQueue: &taskqueue.TaskQueue{Name: c.Queue, Kind: enums.TASK_QUEUE_KIND_NORMAL},
		}}},
	}
	found, err := c.describeSchedule(ctx, name)
	if is[*serviceerror.NotFound](err) {
		_, err = service.CreateSchedule(ctx, &workflowservice.CreateScheduleRequest{Namespace: c.Namespace, ScheduleId: id, Schedule: wanted, RequestId: uuid.NewString()})
		if !is[*serviceerror.WorkflowExecutionAlreadyStarted](err) && !is[*serviceerror.AlreadyExists](err) {
			return err
		}
		found, err = c.describeSchedule(ctx, name) // another worker was quicker
	}
	if err != nil || proto.Equal(found.GetSchedule(), wanted) { // an update may drop a time that is just then due
		return err
	}
	_, err = service.UpdateSchedule(ctx, &workflowservice.UpdateScheduleRequest{Namespace: c.Namespace, ScheduleId: id, Schedule: wanted, RequestId: uuid.NewString()})
	return err
}

func (c *Cluster) describeSchedule(ctx context.Context, name string) (*workflowservice.DescribeScheduleResponse, error) {
	return c.Temporal.WorkflowService().DescribeSchedule(ctx, &workflowservice.DescribeScheduleRequest{Namespace: c.Namespace, ScheduleId: c.ScheduleID(name)})
}

// A ScheduleState is how a schedule stands.
type ScheduleState struct {
	Declared
	Paused  bool
	Next    time.Time // zero while it is paused
	Last    string    // the ID of its latest launch, or ""
	Skipped string    // why its latest time has launched nothing, or ""
}

// ScheduleState returns how a schedule stands, or nil if it is gone.
func (c *Cluster) ScheduleState(ctx context.Context, name string) (*ScheduleState, error) {
	about, err := c.describeSchedule(ctx, name)
	if is[*serviceerror.NotFound](err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	s := &ScheduleState{Paused: about.GetSchedule().GetState().GetPaused()}
	if payloads.FromPayloads(about.GetSchedule().GetAction().GetStartWorkflow().GetInput(), &s.Declared) != nil {
		s.Declared = Declared{} // someone has edited it through Temporal
	}
	if next := about.GetInfo().GetFutureActionTimes(); len(next) > 0 && !s.Paused {
		s.Next = next[0].AsTime()
	}
	for _, action := range slices.Backward(about.GetInfo().GetRecentActions()) {
		started := action.GetStartWorkflowResult()
		tick, err := c.describe(ctx, Run{started.GetWorkflowId(), started.GetRunId()})
		if is[*serviceerror.NotFound](err) { // it is past the retention
			break
		} else if err != nil {
			return nil, err
		}
		came := memoIn[tickResult](tick.GetWorkflowExecutionInfo(), tickMemo)
		if s.Last = came.Launch; s.Last != "" {
			break
		} else if s.Skipped == "" {
			s.Skipped = came.Skipped
		}
	}
	return s, nil
}
