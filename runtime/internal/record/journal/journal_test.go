package journal

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/prompt"
	"github.com/drover-run/drover/runtime/internal/base/seal"
	"github.com/drover-run/drover/runtime/internal/run/engine"
	"github.com/drover-run/drover/runtime/internal/run/task"
)

func newFolder(t testing.TB) Folder {
	keys := seal.From(&config.Settings{JournalKey: filepath.Join(t.TempDir(), "key"), MemoryDir: t.TempDir()})
	return Folder{t.TempDir(), keys}
}

func TestValuesComeBackExactly(t *testing.T) {
	at := time.Date(2026, 3, 14, 9, 15, 2, 7000, time.FixedZone("", 3600))
	for _, v := range []any{
		nil, true, math.MinInt64, 1.0, 1e-7, math.Copysign(0, -1), math.Inf(-1), math.NaN(),
		"", "é\"\\\n\x00\x7f\u2028", "\xff\xfe", []any{}, value.Tuple{1, "a"},
		value.Time{At: at, Zoned: true}, value.Time{At: at.UTC().Truncate(24 * time.Hour), DateOnly: true},
		value.Dict{}, value.DictOf("b", 1, "a", []any{2.5}), value.DictOf(1, "x", "1", "y"), value.DictOf("$bytes", "AAAA"),
	} {
		encoded, ok := encodeValue([]any{v})
		got, err := decodeValue(encoded)
		if !ok || err != nil || !json.Valid(encoded) || value.Repr(got) != value.Repr([]any{v}) {
			t.Errorf("%s: stored as %s, read as %s, %v", value.Repr(v), encoded, value.Repr(got), err)
		}
	}
}

func TestReadWhatWasWritten(t *testing.T) {
	folder := newFolder(t)
	w, err := folder.Create(Options{Header: Header{Command: "run", Operands: []string{"site.yml"}}})
	if err != nil {
		t.Fatal(err)
	}
	w.nextPlay()
	w.nextBatch(event.PlayStart{Name: "web", Hosts: []string{"a"}}, nil)
	result := event.Result{
		Task: &event.Task{Step: "\x01\xfe", Name: "copy"}, Host: "a", Status: event.Failed,
		Values: value.DictOf("stdout", strings.Repeat("x", 2*maxText)+"why"), Diff: value.DictOf("after", "new"),
	}
	e, _ := trackOf(t, w, "a").Begin(engine.Site{Info: result.Task, Digest: 1})
	e.EndItem(0, nil, result, false)
	end(t, e, &task.Outcome{TaskDone: event.TaskDone{Result: result, Took: time.Second}, Began: w.started.Add(time.Minute)})
	if run, err := folder.Read(w.ID); err != nil || !run.Running || len(run.Plays[0].Tasks) != 1 {
		t.Fatalf("while it runs: %+v, %v", run, err)
	}
	w.Close(2)

	run, err := folder.Read(w.ID[len(w.ID)-6:])
	if err != nil || run.Running || run.Gap || run.End.Exit != 2 || run.Operands[0] != "site.yml" {
		t.Fatalf("got %+v, %v", run, err)
	}
	got := run.Plays[0].Tasks[0]
	stdout := value.Str(got.Output.At("stdout"))
	if got.Step != "\x01\xfe" || got.Host != "a" || got.Status != event.Failed || got.Took != time.Second ||
		got.Start.Sub(run.Started) != time.Minute || value.Repr(got.Diffs) != "[{'after': 'new'}]" ||
		len(stdout) > maxText+10 || !strings.HasSuffix(stdout, "why") {
		t.Errorf("got %+v", got)
	}
}

func TestTasksWithoutEndAreNotAllRemembered(t *testing.T) {
	const items = maxNumbered + 5
	folder := newFolder(t)
	w, err := folder.Create(Options{})
	if err != nil {
		t.Fatal(err)
	}
	w.nextPlay()
	w.nextBatch(event.PlayStart{Hosts: []string{"a", "b"}}, nil)
	for _, host := range []string{"a", "b"} {
		for item := range items {
			result := event.Result{Task: &event.Task{Name: fmt.Sprint("item ", item)}, Host: host}
			e, _ := trackOf(t, w, host).Begin(engine.Site{Info: result.Task, Digest: 1})
			end(t, e, &task.Outcome{TaskDone: event.TaskDone{Result: result}})
		}
	}
	w.Close(0)
	run, err := folder.Read(w.ID)
	if err != nil || run.Gap || len(run.Plays[0].Tasks) != 2*items || len(w.tasks) > maxNumbered {
		t.Fatalf("%d tasks are remembered, and the journal reads with %v", len(w.tasks), err)
	}
	for i, task := range run.Plays[0].Tasks {
		if want := fmt.Sprint("item ", i%items); task.Name != want {
			t.Fatalf("task %d is %q, want %q", i, task.Name, want)
		}
	}
}

func TestGaps(t *testing.T) {
	header := fmt.Sprintf(`{"is":"run","version":1,"boot":%q}`+"\n", bootID())
	const play, end, elsewhen = `{"is":"play","play":1}` + "\n", `{"is":"end"}` + "\n", `{"is":"run","version":1,"boot":"other"}` + "\n"
	for text, gap := range map[string]bool{
		header + play:                                               false,
		header + `{"is":"pl`:                                        false,
		header + "{\"is\":\"pl\n" + header:                          false,
		header + `{"is":"newer"}` + "\n" + end:                      false,
		elsewhen + end:                                              false,
		elsewhen + play:                                             true,
		header + "\x00\x00\n" + play:                                true,
		header + play + `{"is":"done","task":7}` + "\n" + end:       true,
		header + `{"is":"run","version":1,"gap":true}` + "\n" + end: true,
	} {
		folder := newFolder(t)
		if err := os.WriteFile(folder.path("20260101-000000-000000"), []byte(text), whole); err != nil {
			t.Fatal(err)
		}
		if run, err := folder.Read("last"); err != nil || run.Gap != gap {
			t.Errorf("%q: got %+v, %v; want a gap: %v", text, run, err, gap)
		}
	}
}

func TestPruningSparesWhatRuns(t *testing.T) {
	folder := newFolder(t)
	running, err := folder.Create(Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer running.Close(0)
	for range maxRuns + 5 {
		w, err := folder.Create(Options{})
		if err != nil {
			t.Fatal(err)
		}
		w.Close(0)
	}
	runs, err := folder.List()
	if err != nil || len(runs) != maxRuns+1 || runs[0].ID != running.ID || !runs[0].Running || runs[1].End == nil {
		t.Errorf("%d runs are left, %v", len(runs), err)
	}
}

func trackOf(t testing.TB, w *Writer, host string) engine.Track {
	_, track := w.Record(engine.Real(prompt.Nobody{})).Track(t.Context(), host)
	return track
}

func end(t testing.TB, e task.Entry, out *task.Outcome) {
	if err := e.End(out); err != nil {
		t.Fatal(err)
	}
}
