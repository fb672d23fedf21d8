package launch

import (
	"context"
	"fmt"
	"slices"
	"time"

	common "go.temporal.io/api/common/v1"
	sdk "go.temporal.io/sdk/activity"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
)

// What a question can be of.
const (
	OfLaunch   = "launch"
	OfPlan     = "plan"
	OfStrategy = "strategy"
)

// A Question is something that a launch waits for a user to approve.
type Question struct {
	// ID is a digest of the launch's order and of what is asked. Whoever reads the record works it out.
	ID    string
	Of    string
	Slice int // that asks, for a strategy's
	Text  string
	Asked time.Time
	// Deadline is zero if it waits for ever.
	Deadline time.Time
	// Replies are in order. Only the last can have been accepted.
	Replies []Reply
	// Open says that it still waits, and Expired that its deadline has ended that.
	Open, Expired bool

	asker   *Attempt
	overdue bool
}

// A Reply is a user's answer to a Question, and the workers' verdict on it.
type Reply struct {
	Signed  order.Signed
	Time    time.Time // when it reached Temporal
	Approve bool
	Note    string
	Verdict *Verdict // nil until a worker has judged it

	question string
	taken    bool // by an activity
}

// Answer returns the reply that was accepted, or nil.
func (q *Question) Answer() *Reply {
	if last := len(q.Replies) - 1; last >= 0 && q.Replies[last].Verdict.Accepts() {
		return &q.Replies[last]
	}
	return nil
}

// Asker returns the attempt that asks a strategy's question, and nil for any other.
func (q *Question) Asker() *Attempt { return q.asker }

// Late reports whether a reply came after the deadline.
func (q *Question) Late(reply Reply) bool {
	return !q.Deadline.IsZero() && reply.Time.After(q.Deadline)
}

// A Prompt is a strategy's question. Its slice puts it in its heartbeat, which only a worker
// can send, and then calls [Cluster.Prompt].
type Prompt struct {
	ActivityID string `json:"activity_id"`
	// Nonce keeps an answer from fitting a later question with the same text.
	Nonce string `json:"nonce"`
	Text  string `json:"text"`
}

// An Asking opens a question: a Prompt, or without one, the launch's own.
type Asking struct {
	ID     string  `json:"id"` // for the workflow, which has no record
	Prompt *Prompt `json:"prompt,omitempty"`
}

// Prompt has a launch open the question in the heartbeat of one of its slices.
func (c *Cluster) Prompt(ctx context.Context, run Run, activityID string) error {
	return c.Temporal.SignalWorkflow(ctx, run.ID, run.RunID, promptSignal, activityID)
}

// Answer hands the workers an answer. Their verdict comes in the record.
func (c *Cluster) Answer(ctx context.Context, run Run, signed order.Signed) error {
	return c.Temporal.SignalWorkflow(ctx, run.ID, run.RunID, answerSignal, signed)
}

// question returns what a slice's activity asks, or for "" what the launch does, or nil.
func (c *Cluster) question(ctx context.Context, activityID string) (*Asking, error) {
	execution := sdk.GetInfo(ctx).WorkflowExecution
	r, err := c.Refresh(ctx, &Record{Run: Run{execution.ID, execution.RunID}})
	if err != nil {
		return nil, err
	}
	if activityID == "" {
		if q := r.Gate(); q != nil {
			return &Asking{ID: q.ID}, nil
		}
	} else if a := r.attemptOf(activityID); a != nil && a.Progress.Prompt != nil {
		return &Asking{r.IDOf(*a.Progress.Prompt), a.Progress.Prompt}, nil
	}
	return nil, nil
}

// IDOf returns the ID of a strategy's question.
func (r *Record) IDOf(p Prompt) string {
	return r.questionID(OfStrategy, p.ActivityID, p.Nonce, p.Text)
}

func (r *Record) questionID(of string, content ...string) string {
	var text []byte
	for _, part := range append([]string{"drover question 1", r.Signed.Order, of}, content...) {
		text = fmt.Appendf(text, "%d:%s", len(part), part)
	}
	return digest(text)[:32]
}

// Gate returns the question that must be approved before the slices change anything, whether
// or not it has been asked. It is nil if the pin demands none, and unless a plan that is to be
// applied is whole, sound, and has something to do.
func (r *Record) Gate() *Question {
	pin := r.Pin()
	if pin == nil || pin.Approval == "" {
		return nil
	}
	content := append([]string{pin.Revision, pin.Playbook, pin.Inventory, fmt.Sprint(pin.Slices)}, r.Hosts...)
	text := fmt.Sprintf("Run %s on %s of %s?", pin.Playbook, count(len(r.Hosts), "host"), pin.Inventory)
	if pin.Approval == OfPlan {
		if r.planExit() == ExitError || r.nothingToApply() {
			return nil
		}
		for slice := 1; slice <= pin.Slices; slice++ {
			content = append(content, r.PlanOf(slice).Digest)
		}
		planned := r.Planned()
		text = fmt.Sprintf("Apply the plan of %s on %s of %s, with %s?", pin.Playbook, count(len(planned.Hosts), "host"), pin.Inventory, planned)
	}
	return &Question{ID: r.questionID(pin.Approval, content...), Of: pin.Approval, Text: text}
}

// open takes in the result of the activity that asks.
func (r *Record) open(result *common.Payloads, at time.Time) error {
	var asking *Asking
	if err := payloads.FromPayloads(result, &asking); err != nil || asking == nil {
		return err
	}
	var q *Question
	if p := asking.Prompt; p == nil {
		q = r.Gate()
	} else if asker := r.attemptOf(p.ActivityID); asker != nil {
		q = &Question{ID: r.IDOf(*p), Of: OfStrategy, Slice: asker.Slice, Text: p.Text, asker: asker}
	}
	if q == nil || slices.ContainsFunc(r.questions, func(other *Question) bool { return other.ID == q.ID }) {
		return nil
	}
	if q.Asked = at; r.Pin().ApprovalTimeout > 0 {
		q.Deadline = at.Add(r.Pin().ApprovalTimeout)
	}
	r.questions = append(r.questions, q)
	return nil
}

// receive takes in what was signalled as an answer.
func (r *Record) receive(signed order.Signed, at time.Time) {
	reply := &Reply{Signed: signed, Time: at}
	if o, err := signed.Read(); err == nil && o.Answer != nil {
		reply.question, reply.Approve, reply.Note = o.Answer.Question, o.Answer.Approve, o.Answer.Note
	}
	r.replies = append(r.replies, reply)
}

// take returns the reply that an activity is to judge.
func (r *Record) take(signed order.Signed, at time.Time) *Reply {
	i := slices.IndexFunc(r.replies, func(reply *Reply) bool { return !reply.taken && reply.Signed == signed })
	if i < 0 {
		i = len(r.replies)
		r.receive(signed, at)
	}
	r.replies[i].taken = true
	return r.replies[i]
}

// expire takes in that the workflow has seen a time pass.
func (r *Record) expire(now time.Time) {
	for _, q := range r.questions {
		q.overdue = q.overdue || !q.Deadline.IsZero() && !now.Before(q.Deadline)
	}
}

// Questions returns all that the launch has asked, in order.
func (r *Record) Questions() []*Question {
	questions := make([]*Question, len(r.questions))
	for i, asked := range r.questions {
		q := *asked
		for _, reply := range r.replies {
			if reply.question == q.ID && q.Answer() == nil {
				q.Replies = append(q.Replies, *reply)
			}
		}
		if q.Answer() == nil {
			judging := slices.ContainsFunc(q.Replies, func(reply Reply) bool { return reply.Verdict == nil && !q.Late(reply) })
			q.Expired = q.overdue && !judging
			q.Open = !q.Expired && r.Open() && !r.Cancelled() && (q.asker == nil || q.asker.Fate == "")
		}
		questions[i] = &q
	}
	return questions
}

// Question returns the question of an ID, or nil if it has not been asked.
func (r *Record) Question(id string) *Question {
	for _, q := range r.Questions() {
		if q.ID == id {
			return q
		}
	}
	return nil
}

// OpenQuestions returns those that wait for an answer.
func (r *Record) OpenQuestions() []*Question {
	return slices.DeleteFunc(r.Questions(), func(q *Question) bool { return !q.Open })
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
