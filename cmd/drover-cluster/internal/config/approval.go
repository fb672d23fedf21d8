package config

import (
	"slices"
	"strings"
	"time"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/internal/problem"
)

// An Approval says what a job's launches wait for, and who may answer its questions.
type Approval struct {
	// Of is "launch" or "plan". It is empty if the file says "strategy": then only a strategy's questions wait.
	Of string
	// By names the roles that may answer. Without any, whoever may run the job does.
	By []string
	// Other keeps a user from approving their own launch.
	Other bool
	// Timeout, unless it is 0, is how long a question waits before it counts as rejected.
	Timeout time.Duration
}

// ApprovalOf returns what a launch of the job must have approved. A check or a plan needs nothing.
func (j *Job) ApprovalOf(l *order.Launch) Approval {
	if j.Approval == nil || !l.Changes() {
		return Approval{}
	}
	return *j.Approval
}

// PermitAnswer says why a user may not give an answer about a launch, which [File.Permit] has let its launcher have.
func (f *File) PermitAnswer(user, launcher string, l *order.Launch, answer *order.Answer) error {
	if err := answer.Validate(); err != nil {
		return err
	}
	if err := f.answers(user, l); err != nil {
		return err
	}
	if f.Jobs[l.Job].ApprovalOf(l).Other && answer.Approve && user == launcher {
		return problem.New("%s launched it, and the job %s needs another user's approval", user, l.Job).Fix("ask another user to approve it")
	}
	return nil
}

// answers says why a user's roles do not let them answer a launch's questions.
func (f *File) answers(user string, l *order.Launch) error {
	approval := f.Jobs[l.Job].ApprovalOf(l)
	has := func(role string) bool { return f.Users[user] != nil && slices.Contains(f.Users[user].Roles, role) }
	switch {
	case len(approval.By) > 0 && !slices.ContainsFunc(approval.By, has):
		return problem.New("%s has none of the roles that answer for the job %s", user, l.Job).Fix("ask a user who has one of %q", approval.By)
	case len(approval.By) == 0 && !f.may(user, l.Job, mayRun):
		return problem.New("%s may not run the job %s, and so may not answer for it", user, l.Job).Fix("ask a user who may")
	}
	return nil
}

func (c *checker) approval(key string, job *Job) {
	a := job.Approval
	if a == nil {
		return
	}
	name := strings.TrimPrefix(key, "jobs.")
	key += ".approval"
	switch {
	case a.Of == "strategy":
		a.Of = ""
	case a.Of != "launch" && a.Of != "plan": // a table that lacks it must not look like a demand
		c.fault(key+".of", "it does not say what is to be approved").Fix(`give "launch" or "plan", or "strategy" for only a strategy's questions`)
	case a.Of == "plan" && c.Key == "":
		c.fault(key+".of", "a plan is sealed for the worker that applies it, but %w", ErrNoKey.Cause).Fix("%s", ErrNoKey.Remedy)
	}
	if a.Timeout != 0 && a.Timeout < time.Second {
		c.fault(key+".timeout", "it is under a second").Fix(`give a time such as "24h", or leave it out to wait for ever`)
	}
	if a.By != nil && len(a.By) == 0 {
		c.fault(key+".by", "it lists no role").Fix("list those that may answer, or leave it out for whoever may run the job")
	}
	if !refer(c, key+".by", c.Roles, a.By...) {
		return
	}
	for _, role := range a.By {
		if !c.Roles[role].covers(name, job) {
			c.fault(key+".by", "the role %s does not cover the job, so its users could not read what they approve", role).Fix("add the job and its inventory to the role")
		}
	}
}
