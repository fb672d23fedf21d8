package launch

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
)

// approved asks for the launch's own approval, and waits for the answer. It is false too
// if there is nothing to approve, as after a plan that failed or found nothing to do.
func (c *course) approved(ctx, work workflow.Context) (bool, error) {
	if work.Err() != nil {
		return false, nil
	}
	id, err := c.ask(ctx, "")
	if id == "" {
		return false, err
	}
	if err := workflow.Await(work, func() bool { return c.answers[id] != nil }); err != nil {
		return false, err
	}
	return *c.answers[id], nil
}

// prompted puts a running slice's question in the history. The slice reads the answer there.
func (c *course) prompted(ctx workflow.Context, activityID string) {
	if activityID != "" {
		_, _ = c.ask(ctx, activityID) // the slice signals again if its question does not appear
	}
}

// ask opens the question of a slice's activity, or for "" the launch's own. It returns
// its ID, or "" if there is none.
func (c *course) ask(ctx workflow.Context, activityID string) (id string, err error) {
	var asking *Asking
	if err := workflow.ExecuteActivity(patiently(ctx), questionActivity, activityID).Get(ctx, &asking); err != nil || asking == nil {
		return "", err
	}
	id = asking.ID
	if _, asked := c.answers[id]; asked {
		return id, nil
	}
	c.answers[id] = nil
	if c.Pin.ApprovalTimeout > 0 {
		workflow.Go(ctx, func(ctx workflow.Context) { c.expire(ctx, id) })
	}
	c.notify(ctx, id)
	return id, nil
}

// expire takes silence for a no. An answer that came in time counts, however late it is judged.
func (c *course) expire(ctx workflow.Context, id string) {
	decided := func() bool { return c.answers[id] != nil }
	if inTime, err := workflow.AwaitWithTimeout(ctx, c.Pin.ApprovalTimeout, decided); inTime || err != nil {
		return
	}
	if c.settle(ctx) == nil && !decided() {
		c.answers[id] = new(false)
	}
}

// judge has a worker judge an answer, and notes one that is accepted.
func (c *course) judge(ctx workflow.Context, signed order.Signed) {
	var verdict Verdict
	if err := workflow.ExecuteActivity(retried(ctx, briefTimeout), AnswerActivity, signed).Get(ctx, &verdict); err != nil || verdict.Refusal != "" {
		return
	}
	if o, err := signed.Read(); err == nil && o.Answer != nil && c.answers[o.Answer.Question] == nil {
		c.answers[o.Answer.Question] = &o.Answer.Approve
	}
}

// patiently is for activities that only read from Temporal, and are tried until they
// succeed. Their retries add nothing to a history.
func patiently(ctx workflow.Context) workflow.Context {
	return workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: 3 * briefTimeout,
		RetryPolicy:         &temporal.RetryPolicy{InitialInterval: 500 * time.Millisecond, BackoffCoefficient: 1.2, MaximumInterval: 5 * time.Second},
	})
}
