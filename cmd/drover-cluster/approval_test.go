package main

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"go.temporal.io/sdk/activity"
	sdk "go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/internal/testenv"
)

// TestWaiting is for all that a launch waits for: approvals, its plan, and its job's lock.
func TestWaiting(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	for name, test := range map[string]func(*testing.T, *server){
		"approval": testApproval, "expiry": testExpiry, "forged approval": testForgedApproval, "strategy": testStrategyQuestions,
		"plan": testPlan, "plan, approve, apply": testPlanApproveApply, "lost apply": testLostApply,
		"lock": testLock, "terminated holder": testTerminatedHolder, "requirements": testRequirements,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, s)
		})
	}
}

// newApprovalRig has the workers' key, and the user lead, whose role "approver" may only check.
func newApprovalRig(t *testing.T, s *server, settings, tasks string) *rig {
	r := newRig(t, s, "key = 'workers_key'\n"+settings+`
[roles.approver]
may = "check"
jobs = ["*"]
inventories = ["*"]
[users.lead]
key_files = ["lead.pub"]
roles = ["approver"]`, tasks)
	testenv.NewKey(t, r.path("lead"))
	testenv.NewKey(t, r.path("workers_key"))
	return r
}

// awaitRecord returns a launch's record once something holds of it.
func (r *rig) awaitRecord(id, what string, holds func(*launch.Record) bool) (record *launch.Record) {
	r.Helper()
	eventually(r.T, what, func() bool {
		var err error
		record, err = r.cluster().Read(r.Context(), launch.Run{ID: id})
		return err == nil && holds(record)
	})
	return record
}

// awaitQuestion returns a launch's nth question, from 1.
func (r *rig) awaitQuestion(id string, n int) *launch.Question {
	r.Helper()
	return r.awaitRecord(id, "a question", func(record *launch.Record) bool { return len(record.Questions()) >= n }).Questions()[n-1]
}

func (r *rig) noneRan() {
	r.Helper()
	if n := r.count("*.ended"); n > 0 {
		r.Fatalf("%d hosts have run", n)
	}
}

func testApproval(t *testing.T, s *server) {
	r := newApprovalRig(t, s, siteJob+`approval = {of = "launch", by = ["approver", "operator"], other = true}`, noting)
	worker := r.worker("a")
	r.run("launch site --check", 0, "succeeded")

	first := r.detach("launch site")
	asked := r.awaitQuestion(first, 1)
	r.run("status last", 0, first, "Run site.yml on 4 hosts of fleet?", "waiting for an answer", "\nwaiting\n")
	r.run("approve "+first, 5, "ops launched it")
	r.run("approve --key viewer "+first, 5, "viewer has none of the roles")
	r.run("approve --key stranger "+first, 5, "no user has the key")
	r.run("approve --key lead --question zz "+first, 1, "no open question")

	// An answer fits only its own launch and question, and only while it is fresh.
	second := r.detach("launch site")
	other := r.awaitQuestion(second, 1)
	for cause, o := range map[string]order.Order{
		"no such question":               {Answer: &order.Answer{Launch: first, Question: asked.ID, Approve: true}},
		"not an answer to this question": {Answer: &order.Answer{Launch: first, Question: other.ID, Approve: true}},
		"the answer has expired":         {Answer: &order.Answer{Launch: second, Question: other.ID, Approve: true}, Time: time.Now().Add(-time.Hour)},
	} {
		signed := r.sign("lead", o)
		check(t, r.cluster().Answer(t.Context(), launch.Run{ID: second}, signed))
		contains(t, r.awaitRecord(second, "a verdict", func(record *launch.Record) bool { return record.VerdictOn(signed) != nil }).VerdictOn(signed).Refusal, cause)
	}
	r.start("reject", second, "--key", "lead", "--note", "not\x1b[2J today").exits(t, 0, "Run site.yml on 4 hosts", "rejected "+second)
	r.run("status --wait "+second, 5, "rejected by lead", `not\u001b[2J today`, "rejected: 4 unfinished")
	r.run("approve --key lead "+second, 1, "waits for no answer")

	third := r.detach("launch site")
	r.awaitQuestion(third, 1)
	r.edit("[roles.approver]", "[roles.approver")
	output := r.run("approve --key lead "+third, 5, "no worker could judge it", "mend the file")
	r.edit("[roles.approver\n", "[roles.approver]\n")
	if strings.Count(output, "cannot read the workers' file") != 1 || strings.Contains(output, "retryable") {
		t.Errorf("with a broken file:\n%s", output)
	}
	r.run("status "+third, 0, "does not count: no worker could judge it", "waiting for an answer")
	r.run("cancel last", 0, third)
	r.run("status --wait "+third, 99, "cancelled: 4 unfinished")
	r.noneRan()

	// The question outlives the worker that asked it. At a terminal, the caller confirms.
	worker.kill()
	r.worker("b")
	for _, tc := range []struct {
		typed, said string
		code        int
	}{{"", "no answer was sent", 1}, {"y", "approved " + first, 0}} {
		keyboard, terminal, err := pty.Open()
		check(t, err)
		cmd := r.command("approve", first, "--key", "lead", "--note", "change 1207")
		cmd.Stdin = terminal
		caller := spawn(t, cmd)
		caller.await(t, "approve it? [y/N]")
		_, err = io.WriteString(keyboard, tc.typed+"\n")
		check(t, err)
		caller.exits(t, tc.code, tc.said)
		check(t, errors.Join(keyboard.Close(), terminal.Close()))
	}
	r.run("status --wait "+first, 0, "refused an answer by ops", "approved by lead", "change 1207", "succeeded: 4 ok")
	r.eachEndedOnce("h1", "h2", "h3", "h4")

	contains(t, r.history(4, ""), "approved by lead", "rejected by lead")
	states := map[string]string{}
	for text := range strings.Lines(r.history(4, "--json")) {
		var entry struct {
			ID        string
			Questions []struct {
				State   string
				Replies []struct{ User string }
			}
		}
		check(t, json.Unmarshal([]byte(text), &entry))
		for _, q := range entry.Questions {
			if states[entry.ID] = q.State; len(q.Replies) > 0 {
				states[entry.ID] += " by " + q.Replies[len(q.Replies)-1].User
			}
		}
	}
	if len(states) != 3 || states[first] != "approved by lead" || states[second] != "rejected by lead" || !strings.HasPrefix(states[third], "withdrawn") {
		t.Errorf("the questions are %v", states)
	}
}

func testExpiry(t *testing.T, s *server) {
	r := newRig(t, s, siteJob+`approval = {of = "launch", timeout = "1s"}`, noting)
	r.worker("a")
	r.run("launch site", 5, "nobody answered by", "expired: 4 unfinished")
	r.noneRan()
}

// testForgedApproval has the workflow, the pin and the verdicts come from a worker that checks
// nothing. The real one only gets the slice.
func testForgedApproval(t *testing.T, s *server) {
	r := newRig(t, s, siteJob+`approval.of = "launch"`, noting)
	r.worker("a")
	pin := r.awaitRecord(r.detach("launch site"), "a pin", func(record *launch.Record) bool { return record.Pin() != nil }).Pin()
	pin.Lock = false
	bare := *pin
	bare.Approval = ""

	forged := *r
	forged.queue += "-forged"
	forger := sdk.New(s.client, forged.queue, sdk.Options{})
	register := func(name string, f any) { forger.RegisterActivityWithOptions(f, activity.RegisterOptions{Name: name}) }
	register(launch.AdmitActivity, func(p *launch.Pin) (launch.Admission, error) { return launch.Admission{Pin: p}, nil })
	register("question", func() (launch.Asking, error) { return launch.Asking{}, nil })
	register(launch.AnswerActivity, func(order.Signed) (launch.Verdict, error) { return launch.Verdict{User: "ops"}, nil })
	type forgery struct {
		Pin    *launch.Pin
		Answer order.Signed
	}
	forger.RegisterWorkflowWithOptions(func(ctx workflow.Context, _ order.Signed) error {
		ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: patience, HeartbeatTimeout: patience})
		steps := workflow.GetSignalChannel(ctx, "forge")
		var f forgery
		steps.Receive(ctx, &f)
		err := errors.Join(workflow.ExecuteActivity(ctx, launch.AdmitActivity, f.Pin).Get(ctx, nil), workflow.ExecuteActivity(ctx, "question").Get(ctx, nil))
		steps.Receive(ctx, &f)
		return errors.Join(err, workflow.ExecuteActivity(ctx, launch.AnswerActivity, f.Answer).Get(ctx, nil),
			workflow.ExecuteActivity(workflow.WithTaskQueue(ctx, launch.SliceQueue(r.queue)), launch.SliceActivity, 1).Get(ctx, nil))
	}, workflow.RegisterOptions{Name: launch.WorkflowType})
	check(t, forger.Start())
	defer forger.Stop()

	for _, tc := range []struct {
		pin     *launch.Pin
		by      string
		approve bool
		cause   string
	}{
		{&bare, "", false, "its file demands an approval of the launch"},
		{pin, "", false, "it has not been approved"},
		{pin, "ops", false, "it has not been approved"},
		{pin, "viewer", true, "viewer may not run the job"},
		{pin, "stranger", true, "no user has the key"},
		{pin, "ops", true, ""},
	} {
		r.noneRan()
		run, err := forged.cluster().Start(t.Context(), r.sign("ops", order.Order{Launch: &order.Launch{Job: "site"}}))
		check(t, err)
		f := forgery{Pin: tc.pin}
		check(t, s.client.SignalWorkflow(t.Context(), run.ID, "", "forge", f))
		if tc.by != "" {
			f.Answer = r.sign(tc.by, order.Order{Answer: &order.Answer{Launch: run.ID, Question: r.awaitQuestion(run.ID, 1).ID, Approve: tc.approve}})
		}
		check(t, s.client.SignalWorkflow(t.Context(), run.ID, "", "forge", f))
		record := r.awaitRecord(run.ID, "the end", func(record *launch.Record) bool { return !record.Open() })
		contains(t, record.Attempts[0].Report.Error, tc.cause)
	}
	r.eachEndedOnce("h1", "h2", "h3", "h4")
}

var questionID = regexp.MustCompile(`question ([0-9a-f]+) of slice 2`)

func testStrategyQuestions(t *testing.T, s *server) {
	r := newRig(t, s, siteJob+"slice_anyway = true\ncredentials = ['odd']\n[credentials.odd]\nenv.ODD = 'odd'", "")
	r.write("odd", "Go on?") // a secret that is part of the question
	r.write("project/site.yml", `
- hosts: all
  gather_facts: false
  strategy: rolling
  strategy_options: {approve: each}
  vars_prompt: [{name: word, prompt: 'rolling asks: "Go on?" [y/N] ', default: once, private: false}]
  tasks:
    - pause: {prompt: 'rolling asks: "Go on?" [y/N] '}
    - shell: echo {{ word }} >> {{ dir }}/{{ inventory_hostname }}.ended`)
	r.worker("a")
	caller := r.start("launch", "site")
	caller.await(t, "rolling: Wave 1 is through. ********")
	id := idIn(caller.output())
	r.eachEndedOnce("h1")
	r.run("approve --key viewer "+id, 5, "viewer may not run the job")
	if record, err := r.cluster().Refresh(t.Context(), &launch.Record{Run: launch.Run{ID: id}}); err != nil || record.Attempts[0].Heard.IsZero() {
		t.Errorf("the waiting slice has no last heartbeat: %v", err)
	}
	r.run("approve "+id, 0, "Wave 1 is through", "recorded the answer to "+id+": slice 1 ")
	second := r.awaitQuestion(id, 2)
	r.run("reject "+id+" --question "+second.ID, 0, "Wave 2 is through")
	caller.exits(t, 2, "approved by ops", "rejected by ops", "wave 3 was not approved", "Not waiting for response to prompt")
	r.eachEndedOnce("h1", "h2")
	if n := r.count("*.ended"); n != 2 {
		t.Errorf("%d hosts ran", n)
	}

	// With two slices asking, the caller must choose. A cancel ends the other's wait.
	id = r.detach("launch site --slices 2")
	r.awaitQuestion(id, 2)
	choice := questionID.FindStringSubmatch(r.run("approve "+id, 1, "has 2 open questions", "--question"))
	r.run("approve "+id+" --question "+choice[1], 0)
	r.awaitRecord(id, "slice 2 to end", func(record *launch.Record) bool { return record.AttemptsAt(2)[0].Fate == launch.Ended })
	r.run("cancel "+id, 0)
	r.run("status --wait "+id, 99)
	if r.read("h4.ended") != "once\n" || r.read("h3.ended") != "" {
		t.Errorf("h3 has %q and h4 %q", r.read("h3.ended"), r.read("h4.ended"))
	}

	r.edit("slice_anyway = true", "approval = {of = 'strategy', timeout = '1s'}")
	if output := r.run("launch site --slices 2", 4, "give the job slice_anyway = true"); strings.Contains(output, "--slice-anyway") {
		t.Errorf("the remedy is a flag that launch lacks:\n%s", output)
	}
	r.run("launch site --limit h3,h4", 2, "nobody answered by", "wave 2 was not approved")
}
