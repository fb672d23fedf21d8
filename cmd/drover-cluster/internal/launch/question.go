package launch

import "time"

// A Question is something that a launch waits for a user to approve.
type Question struct {
	ID    string
	Of    string // "launch", "plan" or "strategy"
	Slice int    // that asks, for a strategy's
	Text  string
	Asked time.Time
	// Replies are in order. Only the last can have been accepted.
	Replies []Reply
	// Open says that it still waits.
	Open bool
}

// A Reply is a user's answer to a Question, and the workers' verdict on it.
type Reply struct {
	Time    time.Time
	Approve bool
	Note    string
	Verdict *Verdict // nil until a worker has judged it
}

// Planned is what the history says of a slice's plan. The plan itself is sealed.
type Planned struct {
	Digest   string   `json:"digest"`            // of the stored plan
	Drifted  []string `json:"drifted,omitempty"` // the hosts that would certainly change
	Changes  int      `json:"changes"`
	Commands int      `json:"commands"`
	AtApply  int      `json:"at_apply"`
}

// Questions returns all that the launch has asked, in order.
func (r *Record) Questions() []*Question { return nil }

// WaitsFor returns the ID of the launch that holds the job's hosts while this one waits, or "".
func (r *Record) WaitsFor() string { return "" }

// Drift returns the hosts for which a plan was made, and those of them that would change. Both are sorted.
func (r *Record) Drift() (planned, drifted []string) { return nil, nil }

// NoticeWorkflow is started, and left to itself, when a launch whose pin has Notify asks a
// question or is about to close. It takes an Occasion.
const NoticeWorkflow = "drover.notice.v1"

// An Occasion is a reason to look at a launch. Anyone can claim one, so only the record counts.
type Occasion struct {
	Launch   Run    `json:"launch"`
	Question string `json:"question,omitempty"` // its ID; "" for the launch's end
}
