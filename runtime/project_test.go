package runtime_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/runtime"
)

func TestTheManualsExamplesAreThoseThatRun(t *testing.T) {
	page, err := os.ReadFile(testenv.Path(t, "docs/embedding.md"))
	examples, err2 := os.ReadFile("example_test.go")
	if err := errors.Join(err, err2); err != nil {
		t.Fatal(err)
	}
	blocks := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllSubmatch(page, -1)
	if len(blocks) == 0 {
		t.Fatal("the page has no example")
	}
	for _, block := range blocks {
		if !bytes.Contains(bytes.ReplaceAll(examples, []byte("\n\t"), []byte("\n")), block[1]) {
			t.Errorf("no example holds:\n%s", block[1])
		}
	}
}

func TestExitCodesAreTheCommands(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		options runtime.Options
		want    int
	}{
		"a missing playbook": {runtime.Options{Playbooks: []string{"absent.yml"}}, 1},
		"a bad slice":        {runtime.Options{Slice: "3/2"}, 2},
		"a broken playbook":  {runtime.Options{Playbooks: []string{write(t, "site.yml", "[{hosts: all, taks: []}]")}}, 4},
		"a bad setting":      {runtime.Options{Settings: map[string]string{"forks": "many"}}, 5},
		"a journal":          {runtime.Options{Settings: map[string]string{"journal": "true"}}, 5},
	} {
		if code, err := runtime.Run(t.Context(), tc.options); code != tc.want || runtime.ExitCode(err) != tc.want {
			t.Errorf("%s gave %d and %v, want %d", name, code, err, tc.want)
		}
	}
}

func TestRunKeepsNoJournal(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("DROVER_JOURNAL_DIR", dir)
	run(t, runtime.Options{Playbooks: saying(t, "x"), Inventory: []string{"a,"}})
	if files, err := os.ReadDir(dir); len(files) > 0 || err != nil {
		t.Errorf("the folder of journals has %v, %v", files, err)
	}
}

func TestARequestSurvivesJSON(t *testing.T) {
	t.Parallel()
	want := runtime.Request{
		AdHoc: &runtime.AdHoc{}, Hosts: []string{}, Settings: map[string][]string{"tags": {"a", "b"}},
		Vars: map[string]json.RawMessage{"n": json.RawMessage("9007199254740993")},
	}
	var got runtime.Request
	text, err := json.Marshal(want)
	if err := errors.Join(err, json.Unmarshal(text, &got)); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%s gave %+v, %v", text, got, err)
	}
	if _, err := runtime.Open(runtime.Request{Version: 2}, runtime.Caller{}); err == nil {
		t.Error("a request of a later version was opened")
	}
}

// journaled returns the settings of runs that share a folder of journals.
func journaled(t *testing.T) map[string][]string {
	dir := t.TempDir()
	return map[string][]string{"journal_dir": {dir + "/runs"}, "journal_key": {dir + "/key"}}
}

func open(t *testing.T, r runtime.Request, c runtime.Caller) *runtime.Project {
	t.Helper()
	p, err := runtime.Open(r, c)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestAResumeTakesOverWhatItsRequestLeavesOut(t *testing.T) {
	t.Parallel()
	ready, settings := filepath.Join(t.TempDir(), "ready"), journaled(t)
	first := runtime.Request{
		Playbooks: []string{"testdata/release.toml"}, Hosts: []string{"b"}, Settings: maps.Clone(settings),
	}
	first.Settings["inventory"], first.Settings["strategy"], first.Settings["become_password"] = []string{"a,b"}, []string{"free"}, []string{"hunter2"}
	var ended []string
	var taken runtime.Request
	caller := runtime.Caller{
		Secrets: map[string]string{"signal": ready},
		Loaded:  func(l runtime.Loaded) error { taken = l.Request; return nil },
		Events: func(e runtime.Event) {
			if done, ok := e.(runtime.TaskDone); ok {
				ended = append(ended, done.Task.Name+" "+done.Host)
			}
		},
	}
	if code, err := open(t, first, caller).Run(t.Context()); code != 2 || err != nil {
		t.Fatalf("the first run gave %d, %v", code, err)
	}
	if err := os.WriteFile(ready, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for refusal, p := range map[string]*runtime.Project{
		"had -e values for signal": open(t, runtime.Request{Settings: settings}, runtime.Caller{}),
		"--hosts would change":     open(t, runtime.Request{Settings: settings, Hosts: []string{}}, caller),
		"--check would change":     open(t, runtime.Request{Settings: settings, Check: true}, caller),
	} {
		if code, err := p.Resume(t.Context(), "last"); code != 1 || !strings.Contains(fmt.Sprint(err), refusal) {
			t.Errorf("got %d and %v, want %q", code, err, refusal)
		}
	}
	code, err := open(t, runtime.Request{Settings: settings}, caller).Resume(t.Context(), "last")
	if want := []string{"Build b", "Release b", "Release b"}; code != 0 || err != nil || !slices.Equal(ended, want) {
		t.Errorf("got %d and %v after %q", code, err, ended)
	}
	if s := taken.Settings; !slices.Equal(s["strategy"], []string{"free"}) || s["become_password"] != nil || len(settings) != 2 {
		t.Errorf("the resume had %v, and left its caller with %v", s, settings)
	}
}

// An answerer gives one answer to every question.
type answerer string

func (a answerer) Ask(context.Context, string, bool) (string, error) { return string(a), nil }

func TestACallerAnswersQuestionsAndPasswords(t *testing.T) {
	t.Parallel()
	book := write(t, "site.yml", `[{hosts: all, gather_facts: false, vars_prompt: [{name: colour, private: false}], tasks: [debug: {msg: "{{ colour }} hunter2"}]}]`)
	r := runtime.Request{Playbooks: []string{book}, NoJournal: true, Settings: map[string][]string{"inventory": {"a,"}, "ask_pass": {"true"}}}
	if code, err := open(t, r, runtime.Caller{}).Run(t.Context()); code != 1 || !strings.Contains(fmt.Sprint(err), "nobody to ask") {
		t.Errorf("with nobody to ask, got %d and %v", code, err)
	}
	var said any
	code, err := open(t, r, runtime.Caller{Prompter: answerer("teal"), Passwords: answerer("hunter2"), Events: func(e runtime.Event) {
		if done, ok := e.(runtime.TaskDone); ok {
			said = done.Values.At("msg")
		}
	}}).Run(t.Context())
	if code != 0 || err != nil || said != "teal ********" {
		t.Errorf("got %d and %v, and the message %q", code, err, said)
	}
}

func TestAProjectChecksAndThenRuns(t *testing.T) {
	t.Parallel()
	r := runtime.Request{Playbooks: saying(t, "{{ 1 | no_such_filter }}"), NoJournal: true, Settings: map[string][]string{"inventory": {"a,"}}}
	report, err := open(t, r, runtime.Caller{}).Check(t.Context())
	if err != nil || report.ExitCode() != 4 || !strings.Contains(report.String(), "no_such_filter") {
		t.Errorf("got %v, %v", report, err)
	}
	r.Playbooks = saying(t, "fine")
	p := open(t, r, runtime.Caller{})
	if report, err = p.Check(t.Context()); err != nil || report.ExitCode() != 0 {
		t.Errorf("got %v, %v", report, err)
	}
	if code, err := p.Run(t.Context()); code != 0 || err != nil {
		t.Errorf("after the check, got %d and %v", code, err)
	}
}
