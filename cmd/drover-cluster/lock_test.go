package main

import (
	"os"
	"strings"
	"testing"

	enums "go.temporal.io/api/enums/v1"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
)

// inTurn has a launch note its name, and then wait for the file of that name.
const inTurn = `
    - shell: echo {{ turn }} >> {{ dir }}/turns; until [ -e {{ dir }}/{{ turn }} -o ! -d {{ dir }} ]; do sleep 0.2; done`

func (r *rig) awaitTurns(want string) {
	r.Helper()
	eventually(r.T, "the turns "+want, func() bool { return len(r.read("turns")) >= len(want) })
	if got := r.read("turns"); got != want {
		r.Fatalf("the turns are %q, want %q", got, want)
	}
}

func (r *rig) awaitBehind(id, ahead string) {
	r.Helper()
	r.awaitRecord(id, id+" to wait for "+ahead, func(record *launch.Record) bool { return record.WaitsFor() == ahead })
}

func testLock(t *testing.T, s *server) {
	r := newRig(t, s, siteJob+"vars = ['turn']", inTurn)
	r.worker("a")
	start := func(turn string) string { return r.detach("launch site --limit h1 -e turn=" + turn) }

	// One that waits for approval holds nothing.
	r.edit("vars =", "approval.of = 'launch'\nvars =")
	unapproved := start("u")
	r.awaitQuestion(unapproved, 1)
	r.edit("approval.of = 'launch'", "")
	a := start("a")
	r.awaitTurns("a\n")

	caller := r.start("launch", "site", "--limit", "h1", "-e", "turn=b")
	caller.await(t, "waiting for the launch "+a)
	b := idIn(caller.output())
	waiters := map[string]string{}
	for _, turn := range []string{"c", "d", "e"} {
		waiters[turn] = start(turn)
		r.awaitBehind(waiters[turn], a)
	}
	r.run("status "+b, 0, "waiting for the launch "+a, "\nwaiting\n")
	contains(t, r.history(6, "--json"), `"waits_for":"`+a)
	r.run("launch site --check -e turn=x", 0)
	r.run("cancel "+waiters["c"], 0)
	r.run("status --wait "+waiters["c"], 99, "cancelled: 1 unfinished")
	r.run("approve "+unapproved, 0)
	r.awaitBehind(unapproved, a)
	r.awaitTurns("a\n")

	r.write("a", "")
	r.awaitTurns("a\nb\n")
	r.awaitBehind(waiters["e"], b)
	for _, turn := range []string{"b", "d", "e", "u"} {
		r.write(turn, "")
	}
	caller.exits(t, 0)
	r.run("status --wait "+unapproved, 0)
	r.awaitTurns("a\nb\nd\ne\nu\n")

	r.edit("vars =", "concurrent = true\nvars =")
	check(t, os.Remove(r.path("turns")))
	start("f")
	start("f")
	r.awaitTurns("f\nf\n")
	r.write("f", "")
}

func testTerminatedHolder(t *testing.T, s *server) {
	// The second launch fails if the first's task is still there.
	r := newRig(t, s, quick+siteJob, `
    - shell: "! kill -0 $(head -1 {{ dir }}/h1.began)"`+gated)
	r.worker("a")
	first := r.detach("launch site --limit h1")
	r.awaitBegun(1)
	second := r.detach("launch site --limit h1")
	r.awaitBehind(second, first)
	check(t, s.client.TerminateWorkflow(t.Context(), first, "", "a test"))
	holder := r.awaitRecord(first, "its end", func(record *launch.Record) bool { return !record.Open() })
	waiter := r.awaitRecord(second, "its slice", func(record *launch.Record) bool { return len(record.Attempts) > 0 })
	children := 0
	for events := s.client.GetWorkflowHistory(t.Context(), second, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		e, err := events.Next()
		check(t, err)
		waited := e.GetEventTime().AsTime().Sub(holder.Closed)
		if e.GetActivityTaskScheduledEventAttributes().GetActivityType().GetName() == launch.SliceActivity && waited < waiter.Pin().HeartbeatTimeout {
			t.Errorf("the slice began %v after the holder was terminated", waited)
		}
		if e.GetEventType() == enums.EVENT_TYPE_START_CHILD_WORKFLOW_EXECUTION_INITIATED {
			children++
		}
	}
	if children != 3 { // to learn of the holder, to outwait it, and the lock
		t.Errorf("the wait has put %d child workflows in the history", children)
	}
	eventually(t, "the second launch's task", func() bool { return strings.Count(r.read("h1.began"), "\n") == 2 })
	r.write("go", "")
	r.run("status --wait "+second, 0, "succeeded: 1 ok")
	r.eachEndedOnce("h1")
}
