package worker

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.temporal.io/sdk/activity"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/internal/problem"
)

// judgeAnswer accepts a permitted user's answer to a question that is open.
func (w *worker) judgeAnswer(ctx context.Context, signed order.Signed) (v launch.Verdict, err error) {
	a, err := w.judge(ctx, runOf(ctx))
	if err != nil {
		return v, err
	}
	if err := w.permitAnswer(a, signed, &v); err != nil {
		v.Refusal = err.Error()
	}
	w.log.Info("answer", "launch", a.record.ID, "user", v.User, "key", v.Key, "refusal", v.Refusal)
	return v, nil
}

func (w *worker) permitAnswer(a *warrant, signed order.Signed, v *launch.Verdict) error {
	o, err := w.identify(a.file, signed, v)
	if err != nil {
		return err
	}
	if o.Answer == nil {
		return errors.New("the order is not an answer")
	}
	q := a.record.Question(o.Answer.Question)
	if q == nil {
		return errors.New("the launch has asked no such question")
	}
	i := slices.IndexFunc(q.Replies, func(r launch.Reply) bool { return r.Signed == signed && r.Verdict == nil })
	switch {
	case q.Answer() != nil:
		return fmt.Errorf("%s has answered already", q.Answer().Verdict.User)
	case i < 0 || q.Expired || q.Late(q.Replies[i]):
		return errTooLate
	case !q.Open:
		return errors.New("the question is no longer open")
	}
	return w.verifyReply(a, q, q.Replies[i])
}

var errTooLate = problem.New("the answer came after the job's time for approval had run out").Fix("launch the job again")

// verifyReply holds a reply's signature against this worker's file, whatever its verdict says.
func (w *worker) verifyReply(a *warrant, q *launch.Question, reply launch.Reply) error {
	if a.Refusal != "" {
		return fmt.Errorf("the launch is no longer permitted: %s", a.Refusal)
	}
	var by launch.Verdict
	o, err := w.identify(a.file, reply.Signed, &by)
	switch timeout := a.job.ApprovalOf(a.asked).Timeout; {
	case err != nil:
		return err
	case o.Answer == nil || o.Answer.Launch != a.record.ID || o.Answer.Question != q.ID:
		return errors.New("the order is not an answer to this question")
	case reply.Time.Sub(o.Time).Abs() > order.Lifetime:
		return problem.New("the answer has expired: it was not sent within %v of being signed", order.Lifetime).Fix("check your clock, and answer again")
	case timeout > 0 && reply.Time.Sub(q.Asked) > timeout:
		return errTooLate
	}
	return a.file.PermitAnswer(by.User, a.User, a.asked, o.Answer)
}

// verifyApproved says why a question, which may be nil, does not count as approved.
func (w *worker) verifyApproved(a *warrant, q *launch.Question) error {
	if q == nil || q.Answer() == nil || !q.Answer().Approve {
		return errors.New("it has not been approved")
	}
	if err := w.verifyReply(a, q, *q.Answer()); err != nil {
		return fmt.Errorf("its approval does not hold: %w", err)
	}
	return nil
}

// verifyGate says why a launch's slices may not yet change hosts.
func (w *worker) verifyGate(a *warrant) error {
	pinned, demanded := a.record.Pin().Approval, a.job.ApprovalOf(a.asked).Of
	switch {
	case demanded != "" && pinned != demanded:
		return problem.New("its file demands an approval of the %s, which the launch has not asked for", demanded).Fix("give all workers the same file, and launch again")
	case pinned == "":
		return nil
	case !a.asked.Changes():
		return errors.New("a check has nothing to approve")
	}
	q := a.record.Gate()
	if q != nil {
		q = a.record.Question(q.ID)
	}
	return w.verifyApproved(a, q)
}

const (
	// answerPoll is how often a slice that waits looks for its answer.
	answerPoll = time.Second
	// promptAgain is how long it gives its question to appear in the history.
	promptAgain = 30 * time.Second
)

// awaitApproval asks a strategy's question, and reports whether it was approved. It waits
// out a Temporal that is away, since the slice's lease bounds that. An error says why this
// worker takes an approval for a no.
func (w *worker) awaitApproval(ctx context.Context, p *pulse, record *launch.Record, text string) (bool, error) {
	prompt := launch.Prompt{ActivityID: activity.GetInfo(ctx).ActivityID, Nonce: rand.Text(), Text: text}
	id := record.IDOf(prompt)
	p.update(func(progress *launch.Progress) { progress.Prompt = &prompt })
	defer p.update(func(progress *launch.Progress) { progress.Prompt = nil })

	var prompted time.Time
	for record = (&launch.Record{Run: record.Run}); ctx.Err() == nil; _ = sleep(ctx, answerPoll) {
		if fresh, err := w.cluster.Refresh(ctx, record); err == nil {
			record = fresh
		}
		switch q := record.Question(id); {
		case q == nil:
			if time.Since(prompted) > promptAgain && p.beatNow(context.WithoutCancel(ctx)) && w.cluster.Prompt(ctx, record.Run, prompt.ActivityID) == nil {
				prompted = time.Now()
			}
		case q.Expired || q.Answer() != nil && !q.Answer().Approve:
			return false, nil
		case q.Answer() != nil:
			// The file may have changed in days of waiting.
			if a, err := w.judge(ctx, record.Run); err == nil {
				err = w.verifyApproved(a, a.record.Question(id))
				return err == nil, err
			}
		}
	}
	return false, nil
}
