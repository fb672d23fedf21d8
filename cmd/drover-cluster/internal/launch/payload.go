// Package launch is a launch as Temporal keeps it: the [Workflow], what its
// activities return, and the [Record] that is read back from its history. A
// [Cluster] starts, cancels, reads and lists launches. Reading needs no worker.
//
// Histories outlive releases. The workflow's type carries the version of all that
// is stored under it: fields may be added, and any other change needs a new type.
package launch

import (
	"errors"
	"time"

	enums "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
)

// The names under which workers register the workflow, and the activities that need their file.
const (
	WorkflowType   = "drover.launch.v1"
	AdmitActivity  = "admit"  // func(order.Signed) Admission
	CancelActivity = "cancel" // func(order.Signed) Verdict
	AnswerActivity = "answer" // func(order.Signed) Verdict
	PlanActivity   = "plan"   // func(index int) Outcome
	SliceActivity  = "slice"  // func(index int) Outcome
)

const (
	questionActivity = "question" // func(activityID string) *Asking

	cancelSignal = "cancel"
	answerSignal = "answer"
	promptSignal = "prompt"
	pageSignal   = "page"
	killMemo     = "kill"
	clearedMemo  = "cleared"
)

// SliceQueue returns the task queue of a cluster's slices. They have their own, so
// that a worker which is full still admits and cancels.
func SliceQueue(queue string) string { return queue + ".slices" }

// A Verdict is a worker's answer to an order.
type Verdict struct {
	User    string `json:"user,omitempty"`
	Key     string `json:"key,omitempty"` // the fingerprint, if the signature held
	Refusal string `json:"refusal,omitempty"`
	// Unjudged says that the Refusal is no worker's, but says why none could judge the order.
	Unjudged bool `json:"-"`
}

// Accepts reports whether there is a verdict, and it is no refusal.
func (v *Verdict) Accepts() bool { return v != nil && v.Refusal == "" }

// An Admission is the Verdict on a launch. If that is no refusal, it has either a
// Pin, or the Error that kept one from being made.
type Admission struct {
	Verdict
	Error  string `json:"error,omitempty"`
	Pin    *Pin   `json:"pin,omitempty"`
	Notify bool   `json:"notify,omitempty"` // the job has notices
}

// A Pin is what all slices of a launch share.
type Pin struct {
	Revision         string         `json:"revision"`
	Playbook         string         `json:"playbook"`
	Inventory        string         `json:"inventory"`
	Hosts            Bulk[[]string] `json:"hosts"` // sorted
	Slices           int            `json:"slices"`
	Repeatable       bool           `json:"repeatable,omitempty"`
	HeartbeatTimeout time.Duration  `json:"heartbeat_timeout"`
	Warnings         []string       `json:"warnings,omitempty"`

	Job string `json:"job,omitempty"`
	// Plan says that the slices only make a plan, and Changes that they may change hosts. A check has neither.
	Plan    bool `json:"plan,omitempty"`
	Changes bool `json:"changes,omitempty"`
	// Approval is OfLaunch or OfPlan, if the changes need one.
	Approval string `json:"approval,omitempty"`
	// ApprovalTimeout, unless it is 0, is how long each question waits.
	ApprovalTimeout time.Duration `json:"approval_timeout,omitempty"`
	// Lock says that the changes wait for those of the job's other launches.
	Lock bool `json:"lock,omitempty"`
}

// Plans reports whether the slices begin with a plan.
func (p *Pin) Plans() bool { return p.Plan || p.Approval == OfPlan }

// Progress is a slice's heartbeat.
type Progress struct {
	// Begun reaches Temporal before any host is touched.
	Begun   bool   `json:"begun,omitempty"`
	Task    string `json:"task,omitempty"`
	Results int    `json:"results,omitempty"`
	Failed  int    `json:"failed,omitempty"`
	// Log names the stored log.
	Log string `json:"log,omitempty"`
	// Prompt is what the slice waits to have answered.
	Prompt *Prompt `json:"prompt,omitempty"`
}

// A Fate is how one attempt at a slice ended.
type Fate string

// The fates. An attempt that is waiting or running has none.
const (
	Ended   Fate = "ended"   // its Report tells all that it did
	Lost    Fate = "lost"    // it may have done anything
	Unbegun Fate = "unbegun" // it touched no host, and another worker may try
)

// An Outcome is the result of one attempt at a slice.
type Outcome struct {
	Fate   Fate          `json:"fate"`
	Report *Bulk[Report] `json:"report,omitempty"`
	Log    string        `json:"log,omitempty"`
}

// fateOf tells what became of an attempt that gave no Outcome.
func fateOf(err error) Fate {
	timeout, ok := errors.AsType[*temporal.TimeoutError](err)
	if !ok || timeout.TimeoutType() != enums.TIMEOUT_TYPE_HEARTBEAT {
		return Lost
	}
	var last Progress
	if timeout.HasLastHeartbeatDetails() && (timeout.LastHeartbeatDetails(&last) != nil || last.Begun) {
		return Lost
	}
	return Unbegun
}

// lastHeard returns the last heartbeat of an attempt that timed out, if it sent one.
func lastHeard(err error) (last Progress) {
	if timeout, ok := errors.AsType[*temporal.TimeoutError](err); ok && timeout.HasLastHeartbeatDetails() {
		_ = timeout.LastHeartbeatDetails(&last) // what cannot be read says nothing
	}
	return last
}

// A Report is what a slice's run came to. It holds no task's output.
type Report struct {
	ExitCode int    `json:"exit_code"`
	Error    string `json:"error,omitempty"`
	// Complete says that every host which did not fail got to the playbook's end.
	Complete bool      `json:"complete"`
	Tallies  []Tally   `json:"tallies,omitempty"`
	Failures []Failure `json:"failures,omitempty"` // the first few
	Warnings []string  `json:"warnings,omitempty"` // likewise
	// Planned is set if the slice made a plan.
	Planned *Planned `json:"planned,omitempty"`
}

// A Tally is a host's line in the recap.
type Tally struct {
	Host        string `json:"host"`
	OK          int    `json:"ok"`
	Changed     int    `json:"changed"`
	Unreachable int    `json:"unreachable"`
	Failed      int    `json:"failed"`
	Skipped     int    `json:"skipped"`
	Rescued     int    `json:"rescued"`
	Ignored     int    `json:"ignored"`
}

// A Failure is a task that a host failed at, or could not be reached for.
type Failure struct {
	Host    string `json:"host"`
	Task    string `json:"task"`
	Place   string `json:"place"`
	Message string `json:"message"`
}

// A launch's exit codes are those of "drover run".
const (
	ExitError       = 1
	ExitFailed      = 2
	ExitChanges     = 3 // of a plan
	ExitUnreachable = 4 // or unknown
	ExitRefused     = 5 // or rejected
	ExitInterrupted = 99
)
