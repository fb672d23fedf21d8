package launch

import (
	"errors"
	"fmt"
	"time"

	common "go.temporal.io/api/common/v1"
	enums "go.temporal.io/api/enums/v1"
	history "go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
)

// A Run is one workflow. An ID has a second only if its order was replayed.
type Run struct{ ID, RunID string }

// A Record is what a launch's history says so far.
type Record struct {
	Run
	Started, Closed time.Time
	Signed          order.Signed
	Admission       *Admission // nil until a worker has answered
	// Admitted is when that was, and AdmittedOn the task queue of that worker.
	Admitted   time.Time
	AdmittedOn string
	// Cleared is when the launch became free to change hosts, but for its job's lock.
	// Only from then on can its slices ask questions.
	Cleared  time.Time
	Hosts    []string
	Attempts []*Attempt
	Cancels  []*Cancel
	// Broken says why the workflow was closed before it had seen the launch through.
	Broken string

	questions []*Question
	replies   []*Reply
	behind    string // the launch that it last waited for

	length int64 // of the history
	pages  map[string][]byte
	awaits map[int64]activity // by the event that scheduled each
}

// An Attempt is one try at a slice.
type Attempt struct {
	Slice      int  // from 1
	Plan       bool // it makes a plan
	ActivityID string
	Worker     string
	Fate       Fate
	Progress   Progress  // while it has no Fate
	Heard      time.Time // its last heartbeat, likewise
	Report     Report    // once it has Ended
	Log        string    // names the stored log, if it has one
}

// A Cancel is an order to cancel, and its Verdict once there is one.
type Cancel struct {
	Signed  order.Signed
	Time    time.Time
	Verdict *Verdict
}

// An activity is what a record does with the events of one.
type activity struct {
	attempt   *Attempt // if it is a slice
	completed func(result *common.Payloads, at time.Time) error
	failed    func(error)
}

func newRecord(run Run) *Record {
	return &Record{Run: run, pages: map[string][]byte{}, awaits: map[int64]activity{}}
}

var payloads = converter.GetDefaultDataConverter()

// signedIn reads an order. Anyone may send anything, and what is none is unsigned.
func signedIn(input *common.Payloads) (s order.Signed) {
	if payloads.FromPayloads(input, &s) != nil {
		return order.Signed{}
	}
	return s
}

// apply takes in the history's next event.
func (r *Record) apply(e *history.HistoryEvent) error {
	failures := temporal.GetDefaultFailureConverter()
	r.length = e.GetEventId()
	switch e.GetEventType() {
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_STARTED:
		a := e.GetWorkflowExecutionStartedEventAttributes()
		if kind := a.GetWorkflowType().GetName(); kind != WorkflowType {
			return fmt.Errorf("it is of the type %q, and this release reads %s", kind, WorkflowType)
		}
		r.Started, r.Signed = e.GetEventTime().AsTime(), signedIn(a.GetInput())
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_SIGNALED:
		var page []byte
		switch a := e.GetWorkflowExecutionSignaledEventAttributes(); {
		case a.GetSignalName() == pageSignal && payloads.FromPayloads(a.GetInput(), &page) == nil:
			r.pages[digest(page)] = page
		case a.GetSignalName() == answerSignal:
			r.receive(signedIn(a.GetInput()), e.GetEventTime().AsTime())
		}
	case enums.EVENT_TYPE_TIMER_FIRED:
		r.expire(e.GetEventTime().AsTime())
	case enums.EVENT_TYPE_WORKFLOW_PROPERTIES_MODIFIED:
		if e.GetWorkflowPropertiesModifiedEventAttributes().GetUpsertedMemo().GetFields()[clearedMemo] != nil {
			r.Cleared = e.GetEventTime().AsTime()
		}
	case enums.EVENT_TYPE_CHILD_WORKFLOW_EXECUTION_COMPLETED:
		if a := e.GetChildWorkflowExecutionCompletedEventAttributes(); a.GetWorkflowType().GetName() == waitWorkflow {
			return payloads.FromPayloads(a.GetResult(), &r.behind)
		}
	case enums.EVENT_TYPE_ACTIVITY_TASK_SCHEDULED:
		return r.schedule(e)
	case enums.EVENT_TYPE_ACTIVITY_TASK_STARTED:
		a := e.GetActivityTaskStartedEventAttributes()
		if attempt := r.awaits[a.GetScheduledEventId()].attempt; attempt != nil {
			attempt.Worker = workerOf(a.GetIdentity()).Name
		}
	case enums.EVENT_TYPE_ACTIVITY_TASK_COMPLETED:
		a := e.GetActivityTaskCompletedEventAttributes()
		return r.awaits[a.GetScheduledEventId()].completed(a.GetResult(), e.GetEventTime().AsTime())
	case enums.EVENT_TYPE_ACTIVITY_TASK_FAILED:
		a := e.GetActivityTaskFailedEventAttributes()
		r.awaits[a.GetScheduledEventId()].failed(failures.FailureToError(a.GetFailure()))
	case enums.EVENT_TYPE_ACTIVITY_TASK_TIMED_OUT:
		a := e.GetActivityTaskTimedOutEventAttributes()
		r.awaits[a.GetScheduledEventId()].failed(failures.FailureToError(a.GetFailure()))
	case enums.EVENT_TYPE_ACTIVITY_TASK_CANCELED:
		// A worker answers a cancel with a result, so no worker had this one.
		if attempt := r.awaits[e.GetActivityTaskCanceledEventAttributes().GetScheduledEventId()].attempt; attempt != nil {
			attempt.Fate = Unbegun
		}
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_COMPLETED:
		r.close(e, "")
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_FAILED:
		r.close(e, "the workflow failed: "+Cause(failures.FailureToError(e.GetWorkflowExecutionFailedEventAttributes().GetFailure())))
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_TERMINATED, enums.EVENT_TYPE_WORKFLOW_EXECUTION_TIMED_OUT,
		enums.EVENT_TYPE_WORKFLOW_EXECUTION_CANCELED, enums.EVENT_TYPE_WORKFLOW_EXECUTION_CONTINUED_AS_NEW:
		r.close(e, "the workflow was ended through Temporal itself")
	}
	return nil
}

func (r *Record) schedule(e *history.HistoryEvent) error {
	switch a := e.GetActivityTaskScheduledEventAttributes(); a.GetActivityType().GetName() {
	case AdmitActivity:
		r.AdmittedOn = a.GetTaskQueue().GetName()
		r.awaits[e.GetEventId()] = activity{completed: r.admit, failed: func(error) {}} // the workflow fails with it
	case CancelActivity:
		c := &Cancel{Signed: signedIn(a.GetInput()), Time: e.GetEventTime().AsTime()}
		r.Cancels = append(r.Cancels, c)
		r.awaits[e.GetEventId()] = judging(&c.Verdict)
	case AnswerActivity:
		r.awaits[e.GetEventId()] = judging(&r.take(signedIn(a.GetInput()), e.GetEventTime().AsTime()).Verdict)
	case questionActivity:
		r.awaits[e.GetEventId()] = activity{completed: r.open, failed: func(error) {}} // then nothing is asked
	case PlanActivity, SliceActivity:
		if r.Pin() == nil {
			return errors.New("it has a slice, but was not admitted")
		}
		attempt := &Attempt{ActivityID: a.GetActivityId(), Plan: a.GetActivityType().GetName() == PlanActivity}
		r.Attempts = append(r.Attempts, attempt)
		r.awaits[e.GetEventId()] = activity{
			attempt:   attempt,
			completed: func(result *common.Payloads, _ time.Time) error { return r.end(attempt, result) },
			failed:    func(err error) { attempt.Fate, attempt.Log = fateOf(err), lastHeard(err).Log },
		}
		return payloads.FromPayloads(a.GetInput(), &attempt.Slice)
	default:
		return fmt.Errorf("it has the unknown activity %q", a.GetActivityType().GetName())
	}
	return nil
}

func judging(verdict **Verdict) activity {
	return activity{
		completed: func(result *common.Payloads, _ time.Time) error { return payloads.FromPayloads(result, verdict) },
		failed: func(err error) {
			*verdict = &Verdict{Refusal: "no worker could judge it: " + Cause(err), Unjudged: true}
		},
	}
}

// Cause returns a worker's own words for an error that came through Temporal, which adds
// its type to them, and repeats them for each error that it wraps.
func Cause(err error) string {
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		return failure.Message()
	}
	return fmt.Sprint(err)
}

func (r *Record) admit(result *common.Payloads, at time.Time) (err error) {
	r.Admitted = at
	if err := payloads.FromPayloads(result, &r.Admission); err != nil || r.Pin() == nil {
		return err
	}
	if n := r.Pin().Slices; n < 1 || n > order.MaxSlices {
		return errors.New("its number of slices is out of range")
	}
	r.Hosts, err = r.Pin().Hosts.get(r.pages)
	return err
}

func (r *Record) end(attempt *Attempt, result *common.Payloads) (err error) {
	var outcome Outcome
	if err := payloads.FromPayloads(result, &outcome); err != nil {
		return err
	}
	if attempt.Fate, attempt.Log = outcome.Fate, outcome.Log; outcome.Report != nil {
		attempt.Report, err = outcome.Report.get(r.pages)
	}
	return err
}

func (r *Record) close(e *history.HistoryEvent, broken string) {
	r.Closed, r.Broken = e.GetEventTime().AsTime(), broken
	for _, attempt := range r.Attempts {
		if attempt.Fate == "" {
			attempt.Fate = Lost
		}
	}
}

// Open reports whether the launch is still waiting or running.
func (r *Record) Open() bool { return r.Closed.IsZero() }

// Pin returns the launch's pin, or nil.
func (r *Record) Pin() *Pin {
	if r.Admission == nil {
		return nil
	}
	return r.Admission.Pin
}

// HostsOf returns a slice's hosts, dealt as "drover run --slice" deals them.
func (r *Record) HostsOf(slice int) []string {
	hosts := []string{}
	for i := slice - 1; i < len(r.Hosts); i += r.Pin().Slices {
		hosts = append(hosts, r.Hosts[i])
	}
	return hosts
}

func (r *Record) attemptOf(activityID string) *Attempt {
	for _, attempt := range r.Attempts {
		if attempt.ActivityID == activityID {
			return attempt
		}
	}
	return nil
}

// AttemptsAt returns the attempts at a slice, in order, with those at its plan.
func (r *Record) AttemptsAt(slice int) (attempts []*Attempt) {
	for _, attempt := range r.Attempts {
		if attempt.Slice == slice {
			attempts = append(attempts, attempt)
		}
	}
	return attempts
}

// VerdictOn returns the verdict on an order to cancel or an answer, or nil.
func (r *Record) VerdictOn(signed order.Signed) *Verdict {
	for _, c := range r.Cancels {
		if c.Signed == signed {
			return c.Verdict
		}
	}
	for _, reply := range r.replies {
		if reply.Signed == signed {
			return reply.Verdict
		}
	}
	return nil
}
