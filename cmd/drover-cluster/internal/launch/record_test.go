package launch

import (
	"log/slog"
	"os"
	"slices"
	"testing"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
)

// replay has today's workflow take over a recorded history, and returns its record.
func replay(t *testing.T, name string) *Record {
	t.Helper()
	file, err := os.Open("testdata/" + name + ".json")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	history, err := client.HistoryFromJSON(file, client.HistoryJSONOptions{})
	if err != nil {
		t.Fatal(err)
	}
	start := history.GetEvents()[0].GetWorkflowExecutionStartedEventAttributes()
	r := newRecord(Run{start.GetWorkflowId(), start.GetOriginalExecutionRunId()})
	for _, e := range history.GetEvents() {
		if err := r.apply(e); err != nil {
			t.Fatal(err)
		}
	}
	replayer := worker.NewWorkflowReplayer()
	replayer.RegisterWorkflowWithOptions(Workflow, workflow.RegisterOptions{Name: WorkflowType})
	options := worker.ReplayWorkflowHistoryOptions{OriginalExecution: workflow.Execution(r.Run)}
	if err := replayer.ReplayWorkflowHistoryWithOptions(log.NewStructuredLogger(slog.New(slog.DiscardHandler)), history, options); err != nil {
		t.Error(err)
	}
	return r
}

// The history is that of a real launch in two slices, cancelled in its first task.
func TestAHistoryOfVersion1(t *testing.T) {
	r := replay(t, "v1")
	var want []Host
	for _, name := range []string{"h1", "h2", "h3"} {
		want = append(want, Host{Tally{Host: name, OK: 1, Changed: 1}, Unfinished})
	}
	if word, code := r.Result(); word != "cancelled" || code != ExitInterrupted || !slices.Equal(r.Results(), want) {
		t.Errorf("it is %s, %d, with %+v", word, code, r.Results())
	}
	if o, _, err := r.Signed.Verify(); err != nil || o.Launch.Slices != 2 || r.Admission.User != "operator" {
		t.Errorf("its order is %+v, %v, by %q", o, err, r.Admission.User)
	}
}

// Real workers wrote these histories, those in "first" before a launch had plans, approvals
// or locks. Every later release must be able to read them, and to take such launches over.
func TestRecordedHistories(t *testing.T) {
	for name, want := range map[string]struct {
		word   string
		code   int
		states []State
	}{
		"first/succeeded": {"succeeded", 0, []State{Succeeded, Succeeded}},
		"first/killed":    {"cancelled", ExitInterrupted, []State{Failed, Failed}},
		"first/lost":      {"unknown", ExitUnreachable, []State{Unknown, Unknown}},
		"first/refused":   {"refused", ExitRefused, nil},
		"first/in_flight": {"running", 0, []State{Pending, Pending}},
		// In the middle of an upgrade, a new worker pinned a lock, and an old one ran the workflow.
		"first/newer_pin": {"succeeded", 0, []State{Succeeded, Succeeded}},

		"second/expired": {"expired", ExitRefused, []State{Unfinished, Unfinished}},
		// Its plan is approved, and it waits for the lock. Then it applies, and its strategy asks.
		"second/waiting": {"waiting", 0, []State{Pending, Pending}},
		"second/applied": {"succeeded", 0, []State{Succeeded, Succeeded}},
	} {
		t.Run(name, func(t *testing.T) {
			r := replay(t, name)
			var states []State
			for _, h := range r.Results() {
				states = append(states, h.State)
			}
			if word, code := r.Result(); word != want.word || code != want.code || !slices.Equal(states, want.states) {
				t.Errorf("it is %s, %d, with %q", word, code, states)
			}
		})
	}
}

// An answer that was signed before an upgrade must fit its question after it.
func TestQuestionsKeepTheirIDs(t *testing.T) {
	var approved []string
	for _, q := range replay(t, "second/applied").Questions() {
		if answer := q.Answer(); answer != nil && answer.Approve {
			approved = append(approved, q.Of)
		}
	}
	if !slices.Equal(approved, []string{OfPlan, OfStrategy}) {
		t.Errorf("approved are %q", approved)
	}
}

func TestAnotherPlanIsAnotherQuestion(t *testing.T) {
	r := replay(t, "second/waiting")
	if r.Question(r.Gate().ID) == nil {
		t.Fatal("the plan's own question was not asked")
	}
	r.PlanOf(1).Digest = digest([]byte("another plan"))
	if r.Question(r.Gate().ID) != nil {
		t.Error("the approval fits another plan")
	}
}
