package engine_test

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/prompt"
	"github.com/drover-run/drover/runtime/internal/base/seal"
	"github.com/drover-run/drover/runtime/internal/record/journal"
	"github.com/drover-run/drover/runtime/internal/run/engine"
	"github.com/drover-run/drover/runtime/internal/run/task"
	"github.com/drover-run/drover/transport"
)

// A ledger is a world that counts the runs of each action.
type ledger struct {
	mu     sync.Mutex
	runs   map[string]int   // by "name@host/item/attempt"
	faults map[string]error // likewise
}

func (l *ledger) world() engine.World {
	l.runs = map[string]int{}
	return acting(func(call call) (value.Dict, error) {
		l.mu.Lock()
		defer l.mu.Unlock()
		id := fmt.Sprintf("%s@%s/%d/%d", call.Task.Name, call.Host, call.Item, call.Attempt)
		l.runs[id]++
		result := value.DictOf("changed", true, "stdout", "from "+call.Host, "rc", 0, "try", call.Attempt)
		switch call.Task.Name {
		case "breaks":
			result = result.Set("rc", 1)
		case "survey":
			result = result.Set("ansible_facts", value.DictOf("weight", 1.5))
		}
		return result, l.faults[id]
	})
}

func (l *ledger) String() string { return strings.Join(slices.Sorted(maps.Keys(l.runs)), " ") }

func (tr *trial) folder() journal.Folder {
	path := filepath.Join(tr.dir, "runs")
	return journal.Folder{Path: path, Keys: seal.From(&config.Settings{JournalKey: filepath.Join(path, "key"), MemoryDir: tr.dir})}
}

func (tr *trial) journalOptions() journal.Options {
	return journal.Options{Secrets: tr.Reader.Secrets(), Warn: func(text string) { tr.t.Error(text) }}
}

// begin runs the site with a journal, and returns that file's name.
func (tr *trial) begin(w engine.World) (record, string) {
	tr.t.Helper()
	writer, err := tr.folder().Create(tr.journalOptions())
	if err != nil {
		tr.t.Fatal(err)
	}
	r := tr.run(tr.site, engine.Options{World: writer.Record(w)})
	writer.Close(r.code)
	return r, filepath.Join(tr.folder().Path, writer.ID+".jsonl")
}

// resume goes on with the last run, consenting to whatever is unknown.
func (tr *trial) resume(w engine.World) (record, []journal.Unknown) {
	tr.t.Helper()
	from, err := tr.folder().Resume("last")
	if err != nil {
		tr.t.Fatal(err)
	}
	defer from.Close()
	books, err := tr.Playbooks(tr.t.Context(), []string{filepath.Join(tr.dir, tr.site)})
	if err != nil {
		tr.t.Fatal(err)
	}
	forbidden := acting(func(call call) (value.Dict, error) {
		tr.t.Errorf("the rehearsal ran %q on %s", call.Task.Name, call.Host)
		return value.Dict{}, nil
	})
	if err := from.Rehearse(tr.t.Context(), tr.Project, books, engine.Options{World: forbidden}); err != nil {
		return record{code: engine.ExitError, err: err}, nil
	}
	unknowns := from.Unknowns()
	writer, err := from.Continue(tr.journalOptions())
	if err != nil {
		tr.t.Fatal(err)
	}
	r := tr.run(tr.site, engine.Options{World: writer.Record(w)})
	writer.Close(r.code)
	return r, unknowns
}

const everything = `
-- site.yml --
- hosts: all
  gather_facts: false
  strategy: STRATEGY
  order: shuffle
  tasks:
    - {name: survey, command: x}
    - {name: first, command: x, register: first, notify: restart}
    - set_fact: {drawn: "{{ 1000000 | random }} {{ now() }} {{ lookup('random_choice', 1, 2, 3) }}"}
    - {name: items, command: "x {{ item }} {{ drawn }}", loop: "{{ [1, 2, 3] | shuffle }}", loop_control: {parallel: 2}}
    - {name: retried, command: x, register: r, until: r.try == 1, delay: 0}
    - {name: once, command: x, run_once: true, register: shared}
    - block: [{name: breaks, command: x}]
      rescue: [{name: mends, command: "x {{ ansible_failed_result.stdout }}"}]
    - {include_tasks: inner.yml, loop: "{{ [inventory_hostname, 'both'] }}"}
    - assert: {that: ["first.stdout == 'from ' ~ inventory_hostname", weight == 1.5, shared is changed]}
  handlers:
    - {name: restart, command: x}
- hosts: all
  gather_facts: false
  serial: 1
  tasks:
    - {name: last, command: "x {{ drawn }}"}
-- inner.yml --
- {name: "inner {{ item }}", command: x}
`

// Cutting a journal short stands for a kill at that point.
func TestResumeFromEveryRecord(t *testing.T) {
	t.Parallel()
	for _, strategy := range []string{"linear", "free"} {
		t.Run(strategy, func(t *testing.T) {
			t.Parallel()
			tr := open(t, "a\nb", strings.Replace(everything, "STRATEGY", strategy, 1))
			var whole ledger
			r, path := tr.begin(whole.world())
			data, err := os.ReadFile(path)
			if r.code != 0 || err != nil {
				t.Fatal(r.code, r.err, r.trace(), err)
			}
			for end := bytes.IndexByte(data, '\n') + 1; end < len(data); end += bytes.IndexByte(data[end:], '\n') + 1 {
				kept := data[:end+5] // with a torn line
				if err := os.WriteFile(path, kept, 0o600); err != nil {
					t.Fatal(err)
				}
				var rest, none ledger
				r, unknowns := tr.resume(rest.world())
				started, answered := bytes.Count(kept, []byte(`"is":"start"`)), bytes.Count(kept, []byte(`"is":"result"`))
				if r.code != 0 || len(rest.runs) != len(whole.runs)-answered || (started > answered) != (len(unknowns) > 0) {
					t.Fatalf("exit %d, %v, unknown %v, and ran %v after:\n%s", r.code, r.err, unknowns, &rest, kept)
				}
				if r, unknowns := tr.resume(none.world()); r.code != 0 || len(none.runs)+len(unknowns) > 0 || r.trace() != "" {
					t.Fatalf("resuming again: exit %d, %v, unknown %v, ran %v, showed %s after:\n%s", r.code, r.err, unknowns, &none, r.trace(), kept)
				}
			}
		})
	}
}

func TestResumeAfterFailure(t *testing.T) {
	t.Parallel()
	broken := fmt.Errorf("broken")
	for name, tc := range map[string]struct {
		play   string
		faults map[string]error
		want   string
	}{
		"only the host that failed, with its pending handler": {
			`tasks: [{name: one, command: x, notify: h}, {name: two, command: x}], handlers: [{name: h, command: x}]`,
			map[string]error{"two@a/0/0": broken}, "h@a/0/0 two@a/0/0",
		},
		"an unreachable host": {
			`tasks: [{name: one, command: x}, {name: two, command: x}]`,
			map[string]error{"one@b/0/0": &transport.UnreachableError{Cause: broken}}, "one@b/0/0 two@b/0/0",
		},
		"only the item that failed": {
			`tasks: [{name: one, command: x, loop: [1, 2, 3]}]`,
			map[string]error{"one@a/1/0": broken}, "one@a/1/0",
		},
		"always follows the second try too": {
			`tasks: [{block: [{name: one, command: x}], always: [{name: tidy, command: x}]}]`,
			map[string]error{"one@a/0/0": broken}, "one@a/0/0 tidy@a/0/0",
		},
		"an ignored error stays as it was": {
			`tasks: [{name: one, command: x, ignore_errors: true, register: r}, {name: two, command: "x {{ r.msg | d }}"}, {name: three, command: x}]`,
			map[string]error{"one@a/0/0": broken, "three@a/0/0": broken}, "three@a/0/0",
		},
		"a timeout stays one": {
			`tasks: [{name: one, command: x, timeout: 9, ignore_errors: true, register: r}, {name: two, command: x, when: r.timedout is defined}]`,
			map[string]error{"one@a/0/0": task.ErrTimedOut, "two@a/0/0": broken}, "two@a/0/0",
		},
		"a host that is back takes a run-once result": {
			`tasks: [{name: one, command: x}, {name: once, command: "x {{ inventory_hostname }}", run_once: true, register: r}, {name: two, command: "x {{ r.stdout }}"}]`,
			map[string]error{"one@a/0/0": broken}, "one@a/0/0 two@a/0/0",
		},
		"hosts that a fatal error stopped": {
			`any_errors_fatal: true, tasks: [{name: one, command: x}, {name: two, command: x}]`,
			map[string]error{"one@a/0/0": broken}, "one@a/0/0 two@a/0/0 two@b/0/0",
		},
		"a batch that never began": {
			`serial: 1, tasks: [{name: one, command: x}]`,
			map[string]error{"one@a/0/0": broken}, "one@a/0/0 one@b/0/0",
		},
		"the handler of a run-once task": {
			`tasks: [{name: one, command: x}, {name: once, command: "x {{ inventory_hostname }}", run_once: true, notify: h}], handlers: [{name: h, command: x}]`,
			map[string]error{"one@a/0/0": broken}, "one@a/0/0",
		},
		"the same out of lockstep": {
			`strategy: host_pinned, tasks: [{name: one, command: x}, {name: once, command: x, run_once: true, notify: h}], handlers: [{name: h, command: x}]`,
			map[string]error{"one@a/0/0": broken}, "one@a/0/0",
		},
		"a secret result is replayed": {
			`tasks: [{name: one, command: x, no_log: true, register: r}, {name: two, command: x, no_log: true}, {name: three, command: "x {{ r.stdout }}"}]`,
			map[string]error{"three@a/0/0": broken}, "three@a/0/0",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tr := open(t, "a\nb", "-- site.yml --\n- {hosts: all, gather_facts: false, "+tc.play+"}")
			first := ledger{faults: tc.faults}
			if r, _ := tr.begin(first.world()); r.code == 0 {
				t.Fatal("the first run did not fail")
			}
			var second ledger
			if r, _ := tr.resume(second.world()); r.code != 0 || second.String() != tc.want {
				t.Errorf("exit %d, %v: ran %v, want %s", r.code, r.err, &second, tc.want)
			}
		})
	}
}

func TestResumeAfterEdit(t *testing.T) {
	t.Parallel()
	const before = `
-- site.yml --
- hosts: all
  gather_facts: false
  vars: {port: 80, wanted: false, later: 1}
  tasks:
    - {name: one, command: "x {{ port }}"}
    - {name: maybe, command: x, when: wanted}
    - {name: note, set_fact: {n: 1}}
    - {name: two, command: "x {{ later }}"}
`
	for _, tc := range []struct{ old, new, want string }{
		{`"x {{ later }}"`, "mended", ""},
		{"later: 1", "later: 2", ""},
		{"  tasks:", "\n  # Lines move.\n  tasks:", ""},
		{"    - {name: two", "    - {name: new, debug: }\n    - {name: two", ""},
		{"port: 80", "port: 81", `"one", which a had finished, has other arguments now`},
		{"wanted: false", "wanted: true", `"maybe", which a had finished, was skipped then, and would run now`},
		{"n: 1", "n: 2", `a had finished "note"`},
		{"    - {name: one", "    - {name: new, debug: }\n    - {name: one", `in its place is "new"`},
		{"    - {name: note, set_fact: {n: 1}}\n", "", `a had finished "note"`},
		{"  tasks:", "  become: true\n  tasks:", `a had finished "one"`},
	} {
		t.Run(tc.new, func(t *testing.T) {
			t.Parallel()
			tr := open(t, "a", before)
			first := ledger{faults: map[string]error{"two@a/0/0": fmt.Errorf("broken")}}
			_, path := tr.begin(first.world())

			edited := open(t, "a", strings.Replace(before, tc.old, tc.new, 1))
			if err := os.Rename(filepath.Dir(path), edited.folder().Path); err != nil {
				t.Fatal(err)
			}
			var second ledger
			r, _ := edited.resume(second.world())
			if tc.want == "" && (r.code != 0 || second.String() != "two@a/0/0") ||
				tc.want != "" && (!strings.Contains(fmt.Sprint(r.err), tc.want) || len(second.runs) > 0) {
				t.Errorf("exit %d, %v: ran %v, want %s", r.code, r.err, &second, tc.want)
			}
		})
	}
}

// Out of lockstep, a host that is back may come first to a run-once loop that another began.
func TestResumeRunOnceOnAnotherHost(t *testing.T) {
	t.Parallel()
	tr := open(t, "a\nb", `
-- site.yml --
- hosts: all
  gather_facts: false
  strategy: host_pinned
  tasks:
    - {name: one, command: x}
    - {name: once, command: "x {{ inventory_hostname }} {{ item }}", loop: [1, 2], run_once: true}
    - {name: two, command: x}
`)
	tr.Settings.Forks = 1
	broken := fmt.Errorf("broken")
	first := ledger{faults: map[string]error{"one@a/0/0": broken, "once@b/1/0": broken}}
	tr.begin(first.world())
	second := ledger{faults: map[string]error{"two@b/0/0": broken}}
	if r, _ := tr.resume(second.world()); second.String() != "once@a/1/0 one@a/0/0 two@a/0/0 two@b/0/0" {
		t.Fatalf("exit %d, %v: ran %v", r.code, r.err, &second)
	}
	var third ledger
	if r, _ := tr.resume(third.world()); r.code != 0 || third.String() != "two@b/0/0" {
		t.Errorf("exit %d, %v: ran %v", r.code, r.err, &third)
	}
}

func TestLostConnectionIsUnknown(t *testing.T) {
	t.Parallel()
	tr := open(t, "a\nb", "-- site.yml --\n- {hosts: all, gather_facts: false, tasks: [{name: one, command: x}]}")
	first := ledger{faults: map[string]error{
		"one@a/0/0": &transport.UnreachableError{Cause: io.EOF, Started: true},
		"one@b/0/0": &transport.UnreachableError{Cause: io.EOF},
	}}
	tr.begin(first.world())
	var second ledger
	if _, unknowns := tr.resume(second.world()); len(unknowns) != 1 || unknowns[0].Host != "a" || len(second.runs) != 2 {
		t.Errorf("unknown: %v; ran %v", unknowns, &second)
	}
}

// BenchmarkJournal shows what the journal adds to the cheapest tasks.
func BenchmarkJournal(b *testing.B) {
	const loop = `loop: "{{ range(50000) | list }}"`
	for name, task := range map[string]string{
		"loop":    `{set_fact: {last: "{{ item }}"}, ` + loop + `}`,
		"append":  `{set_fact: {all: "{{ all | d([]) + [item] }}"}, ` + loop + `}`,
		"include": `{include_tasks: inner.yml, ` + loop + `}`,
	} {
		tr := open(b, "a", "-- inner.yml --\n- set_fact: {last: \"{{ item }}\"}\n-- site.yml --\n- {hosts: all, gather_facts: false, tasks: ["+task+"]}")
		for _, recorded := range []bool{false, true} {
			b.Run(fmt.Sprintf("%s/journal=%v", name, recorded), func(b *testing.B) {
				for b.Loop() {
					o := engine.Options{Events: func(event.Event) {}}
					var w *journal.Writer
					if recorded {
						var err error
						if w, err = tr.folder().Create(tr.journalOptions()); err != nil {
							b.Fatal(err)
						}
						o.World = w.Record(engine.Real(prompt.Nobody{}))
					}
					r := tr.run("site.yml", o)
					if w.Close(r.code); r.code != 0 {
						b.Fatal(r.code, r.err)
					}
				}
			})
		}
	}
}
