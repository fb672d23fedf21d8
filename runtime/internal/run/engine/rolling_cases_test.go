package engine_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/run/engine"
	"github.com/drover-run/drover/runtime/internal/run/slice"
	"github.com/drover-run/drover/transport"
)

const rollingHandlers = `
  handlers:
    - {name: restart, command: x}
    - {name: out, command: x}
    - {name: in, command: x}
    - {name: check, command: x}
    - {name: back, command: x}
    - {name: second, command: x, notify: first}
    - {name: first, command: x, notify: second}
`

var (
	errRefused = &transport.UnreachableError{Cause: errors.New("refused")}
	errSevered = &transport.UnreachableError{Cause: errors.New("severed"), Started: true}
	errBroken  = errors.New("broken")
)

// faulty returns a world in which the action "name@host" gives its errors in turn, and then
// succeeds. One that is tried again finds nothing left to change.
func faulty(faults map[string][]error) engine.World {
	var mu sync.Mutex
	tries := map[string]int{}
	return acting(func(c call) (value.Dict, error) {
		mu.Lock()
		defer mu.Unlock()
		id := c.Task.Name + "@" + c.Host
		if tries[id]++; tries[id] <= len(faults[id]) {
			return value.Dict{}, faults[id][tries[id]-1]
		}
		return value.DictOf("changed", faults[id] == nil), nil
	})
}

func (r record) account() string {
	for _, e := range r.events {
		if account, ok := e.(event.Account); ok {
			return fmt.Sprint(account.Marks)
		}
	}
	return ""
}

func TestRollingWithThePlaysOwnRules(t *testing.T) {
	t.Parallel()
	const install = `{name: install, command: x, notify: restart}`
	var archive strings.Builder
	cases := map[string]struct {
		keywords, options, tasks string
		run                      engine.Options
		faults                   map[string][]error
		exit                     int
		trace, account, err      string
	}{
		"max_fail_percentage rolls back too": {
			keywords: "max_fail_percentage: 0", options: "max_failures: 9, rollback: back", faults: map[string][]error{"install@b": {errBroken}},
			exit: 2, trace: "install@a restart@a install@b! back@b back@a", account: "[2 rolled back: a, b 1 untouched: c]",
		},
		"and under force_handlers it sends no further host on": {
			keywords: "max_fail_percentage: 0\n  force_handlers: true", options: "max_failures: 9, rollback: back", faults: map[string][]error{"install@b": {errBroken}},
			exit: 2, trace: "install@a restart@a install@b! back@b back@a", account: "[2 rolled back: a, b 1 untouched: c]",
		},
		"a failed check counts against it": {
			keywords: "max_fail_percentage: 0", options: "max_failures: 9, before: out, check: check", faults: map[string][]error{"check@a": {errBroken}},
			exit: 2, trace: "out@a install@a restart@a check@a!", account: "[1 failed: a 2 untouched: b, c]",
		},
		"any_errors_fatal ends the rollout, whatever it tolerates": {
			keywords: "any_errors_fatal: true", options: "max_failures: 9, before: out, rollback: back", faults: map[string][]error{"install@b": {errBroken}},
			exit: 2, trace: "out@a install@a restart@a out@b install@b! back@b out@a back@a", account: "[2 rolled back: a, b 1 untouched: c]",
		},
		"so does a run_once task that fails": {
			options: "max_failures: 9, before: out", tasks: `{name: migrate, command: x, run_once: true}`, faults: map[string][]error{"migrate@a": {errBroken}},
			exit: 2, trace: "out@a migrate@a!", account: "[1 failed: a 2 untouched: b, c]",
		},
		"end_play leaves no host out of service": {
			options: "before: out, after: in", tasks: `{name: end, meta: end_play}`,
			trace: "out@a end@a in@a", account: "[1 updated: a 2 untouched: b, c]",
		},
		"a run_once task runs in the first wave only": {
			tasks: `{name: migrate, command: x, run_once: true}, {name: own, command: x}`,
			trace: "migrate@a own@a own@b own@c", account: "[3 updated: a, b, c]",
		},
		"handlers that notify each other run once each": {
			options: "after: first", run: engine.Options{Limit: "b"},
			trace: "install@b restart@b first@b second@b", account: "[1 updated: b]",
		},
		"a host that cannot be drained is put back, and not rolled back": {
			options: "before: out, after: in, rollback: back", faults: map[string][]error{"out@b": {errBroken}},
			exit: 2, trace: "out@a install@a restart@a in@a out@b! in@b out@a back@a in@a", account: "[1 rolled back: a 2 untouched: b, c]",
		},
		"a rollback exits with 2 though a host is unreachable": {
			options: "rollback: back", faults: map[string][]error{"install@b": {errRefused}, "back@b": {errRefused}},
			exit: 2, trace: "install@a restart@a install@b? back@b? back@a", account: "[1 rolled back: a 1 failed to roll back: b 1 untouched: c]",
		},
		"a task that may have run is not repeated": {
			options: "retry_unreachable: {times: 2}", faults: map[string][]error{"install@a": {errRefused, errSevered}},
			exit: 4, trace: "install@a?", account: "[1 failed: a 2 untouched: b, c]",
		},
		"unless that is asked for, and then its handler is not lost": {
			options: "retry_unreachable: {rerun_unknown: true}", faults: map[string][]error{"install@a": {errSevered}}, run: engine.Options{Limit: "a"},
			trace: "install@a restart@a", account: "[1 updated: a]",
		},
		"serial cannot keep an order": {keywords: "serial: 2", options: "order: [all]", exit: 1, err: "leave serial out"},
		"it is not sliced":            {run: engine.Options{Slice: slice.Slice{Index: 1, Count: 2}}, exit: 4, err: "does not declare itself sliceable"},
	}
	for name, tc := range cases {
		if tc.tasks == "" {
			tc.tasks = install
		}
		fmt.Fprintf(&archive, "-- %s.yml --\n- hosts: all\n  gather_facts: false\n  strategy: rolling\n  %s\n  strategy_options: {%s}\n  tasks: [%s]%s",
			name, tc.keywords, tc.options, tc.tasks, rollingHandlers)
	}
	tr := open(t, "a\nb\nc", archive.String())
	for name, tc := range cases {
		tc.run.World = faulty(tc.faults)
		r := tr.run(name+".yml", tc.run)
		if r.code != tc.exit || r.trace() != tc.trace || r.account() != tc.account || !strings.Contains(fmt.Sprint(r.err), tc.err) {
			t.Errorf("%s: exit %d, %v\n got %s %s\nwant %s %s", name, r.code, r.err, r.trace(), r.account(), tc.trace, tc.account)
		}
	}
}

func TestResumingARollout(t *testing.T) {
	t.Parallel()
	const play = "-- %s --\n- hosts: all\n  gather_facts: false\n  strategy: rolling\n  strategy_options: {before: out, after: in}\n  tasks:\n    - {name: install, command: x}\n%s"
	tr := open(t, "a\nb", fmt.Sprintf(play, "site.yml", rollingHandlers)+fmt.Sprintf(play, "longer.yml", "    - {name: added, command: x}"+rollingHandlers))
	faults := map[string][]error{"install@b": {errBroken}}

	// A host that was through gets a new task only in a wave of its own.
	tr.begin(faulty(faults))
	tr.site = "longer.yml"
	if r, _ := tr.resume(faulty(nil)); r.code != engine.ExitOK || r.trace() != "out@b install@b added@b in@b out@a added@a in@a" {
		t.Errorf("with a task added: exit %d, %v: %s", r.code, r.err, r.trace())
	}

	// What the journal lacks may have been a rollback.
	_, path := tr.begin(faulty(faults))
	if err := os.Chmod(path, 0o400); err != nil {
		t.Fatal(err)
	}
	if r, _ := tr.resume(faulty(nil)); !strings.Contains(fmt.Sprint(r.err), "a part of the journal is missing") {
		t.Errorf("with a gap: exit %d, %v: %s", r.code, r.err, r.trace())
	}
}
