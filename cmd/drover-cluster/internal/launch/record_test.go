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

// The history is that of a real launch in two slices, cancelled in its first task.
// Every later release must be able to read it, and to take such a launch over.
func TestAHistoryOfVersion1(t *testing.T) {
	file, err := os.Open("testdata/v1.json")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	history, err := client.HistoryFromJSON(file, client.HistoryJSONOptions{})
	if err != nil {
		t.Fatal(err)
	}

	r := newRecord(Run{})
	for _, e := range history.GetEvents() {
		if err := r.apply(e); err != nil {
			t.Fatal(err)
		}
	}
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

	replayer := worker.NewWorkflowReplayer()
	replayer.RegisterWorkflowWithOptions(Workflow, workflow.RegisterOptions{Name: WorkflowType})
	if err := replayer.ReplayWorkflowHistory(log.NewStructuredLogger(slog.New(slog.DiscardHandler)), history); err != nil {
		t.Error(err)
	}
}
