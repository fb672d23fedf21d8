package journal

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/base/seal"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/run/engine"
	"github.com/drover-run/drover/runtime/internal/run/task"
)

// recordEverything writes a record of each kind, with hunter2 wherever a value can be.
func recordEverything(t testing.TB, folder Folder) (path string) {
	secrets := new(secret.Set)
	w, err := folder.Create(Options{Secrets: secrets, Header: Header{
		Command: "adhoc", Operands: []string{"hunter2"}, Flags: []Flag{{"user", "hunter2"}}, ExtraVars: []string{"hunter2"},
	}})
	if err != nil {
		t.Fatal(err)
	}
	w.nextPlay()
	secrets.Add("another hunter2")
	w.nextBatch(event.PlayStart{Name: "hunter2", Hosts: []string{"a"}}, "play")
	result := event.Result{Task: &event.Task{Name: "hunter2"}, Status: event.Failed, Values: value.DictOf("msg", "hunter2"), Diff: value.DictOf("after", "hunter2")}
	e, _ := trackOf(t, w, "a").Begin(engine.Site{Info: result.Task, Name: "task", Digest: 1})
	for _, ctx := range []context.Context{w.between(t.Context(), "a"), e.Context(t.Context(), 1)} {
		outside.Depend(ctx, outside.Source{Path: "hunter2"})
		_, _ = outside.Input(ctx, "hunter2", "hunter2", func() (any, error) { return "hunter2", nil })
	}
	_, _ = e.Act(t.Context(), task.Act{Item: 1, Args: []any{"hunter2"}, Registers: true}, func(context.Context) (value.Dict, error) {
		return result.Values, errors.New("hunter2")
	})
	e.EndItem(1, nil, result, false)
	end(t, e, &task.Outcome{TaskDone: event.TaskDone{Result: result}})
	w.Close(2)
	return folder.path(w.ID)
}

func TestOnlyTheAuditRecordIsInClear(t *testing.T) {
	keyless := Folder{t.TempDir(), seal.From(&config.Settings{MemoryDir: "/dev/null"})}
	for folder, wantKinds := range map[Folder]string{
		newFolder(t): "done end input left play result run secret start task",
		keyless:      "done end play run start task",
	} {
		data, err := os.ReadFile(recordEverything(t, folder))
		if err != nil || bytes.Contains(data, []byte("hunter2")) {
			t.Fatalf("%v:\n%s", err, data)
		}
		var kinds []string
		for text := range bytes.Lines(data) {
			var fields map[string]any
			if err := json.Unmarshal(text, &fields); err != nil {
				t.Fatal(err)
			}
			kind := value.Str(fields["is"])
			kinds = append(kinds, kind)
			for name := range fields {
				if !slices.Contains(audit[kind], name) && !slices.Contains([]string{"is", "sealed", "name"}, name) {
					t.Errorf("%s is in clear: %s", name, text)
				}
			}
		}
		if slices.Sort(kinds); strings.Join(slices.Compact(kinds), " ") != wantKinds {
			t.Errorf("the kinds are %v, want %s", kinds, wantKinds)
		}
	}
}

func TestAlteredRecordIsAGap(t *testing.T) {
	folder := newFolder(t)
	path := recordEverything(t, folder)
	if run, err := folder.Read("last"); err != nil || run.Gap || run.Locked != nil || run.Plays[0].Tasks[0].Name != "hunter2" {
		t.Fatalf("got %+v, %v", run, err)
	}
	data, _ := os.ReadFile(path)
	at := bytes.Index(data, []byte(`"is":"result"`))
	at += bytes.Index(data[at:], []byte(`"sealed":"`)) + 30
	copy(data[at:], "AAAAAAAAAAAAAAAAAAAAAAAA")
	if err := os.WriteFile(path, data, whole); err != nil {
		t.Fatal(err)
	}
	if run, err := folder.Read("last"); err != nil || !run.Gap {
		t.Errorf("got %+v, %v", run, err)
	}
}

func TestSealKeepsGapsAndNoTornValue(t *testing.T) {
	const header, end = `{"is":"run","version":1}` + "\n", `{"is":"end"}` + "\n"
	const torn = `{"is":"result","value":"hunter2`
	for text, gap := range map[string]bool{
		header + torn + "\n" + header + end: false,
		header + torn + "\n" + end:          true,
		header + end + torn:                 false,
	} {
		folder := newFolder(t)
		path := folder.path("20260101-000000-000000")
		if err := os.WriteFile(path, []byte(text), whole); err != nil {
			t.Fatal(err)
		}
		sealed, err := folder.Seal()
		data, _ := os.ReadFile(path)
		run, readErr := folder.Read("last")
		if sealed != 1 || err != nil || readErr != nil || run.Gap != gap || bytes.Contains(data, []byte("hunter2")) {
			t.Errorf("%q: sealed %d, %v, as %s; read %+v, %v", text, sealed, err, data, run, readErr)
		}
	}
}
