package engine_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/run/engine"
	"github.com/drover-run/drover/transport"
)

// TestFlow runs plays on the hosts a, b and c with one fork, so that the order is
// exact. A task named down finds b unreachable.
func TestFlow(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		play    string
		options engine.Options
		trace   string
		code    int
		err     string
	}{
		"any_errors_fatal finishes the task, then ends the playbook": {play: `
  any_errors_fatal: true
  tasks:
    - {name: x, fail: , when: inventory_hostname == 'a'}
    - {name: y, ping: }
- {hosts: all, gather_facts: false, tasks: [{name: z, ping: }]}`,
			trace: "x@a! x@b~ x@c~", code: 2},
		"any_errors_fatal sends everyone to the rescue": {play: `
  tasks:
    - block: [{name: x, fail: , when: inventory_hostname == 'b', any_errors_fatal: true}]
      rescue: [{name: r, ping: }]
    - {name: y, ping: }`,
			trace: "x@a~ x@b! x@c~ r@a r@b r@c y@a y@b y@c"},
		"any_errors_fatal is not caught by the next block": {play: `
  tasks:
    - {name: x, fail: , when: inventory_hostname == 'c', any_errors_fatal: true}
    - block: [{name: y, ping: }]
      rescue: [{name: r, ping: }]`,
			trace: "x@a~ x@b~ x@c!", code: 2},
		"an unreachable host runs no always": {play: `
  tasks:
    - block: [{name: down, ping: }]
      rescue: [{name: r, ping: }]
      always: [{name: z, ping: }]`,
			trace: "down@a down@b? down@c z@a z@c", code: 4},
		"ignore_unreachable keeps the host": {play: `
  tasks: [{name: down, ping: , ignore_unreachable: true}, {name: y, ping: }]`,
			trace: "down@a down@b? down@c y@a y@b y@c"},
		"clear_host_errors lets a failed host into the next play, and an unreachable one into this": {play: `
  tasks:
    - {name: down, ping: , failed_when: inventory_hostname == 'c'}
    - {name: x, ping: }
    - {name: m, meta: clear_host_errors}
    - {name: y, ping: }
- {hosts: all, gather_facts: false, tasks: [{name: z, ping: }]}`,
			trace: "down@a down@b? down@c! x@a m@a y@a x@b y@b z@a z@b z@c"},
		"max_fail_percentage waits for the failed host's always": {play: `
  max_fail_percentage: 0
  tasks:
    - block: [{name: x, fail: , when: inventory_hostname == 'a'}]
      always: [{name: v, ping: }, {name: w, ping: }]
    - {name: z, ping: }
- {hosts: all, gather_facts: false, tasks: [{name: z, ping: }]}`,
			trace: "x@a! x@b~ x@c~ v@a v@b v@c w@a w@b w@c", code: 2},
		"max_fail_percentage stops tasks, but not forced handlers": {play: `
  max_fail_percentage: 0
  force_handlers: true
  handlers: [{name: h, ping: }]
  tasks:
    - {name: n, ping: , changed_when: inventory_hostname != 'a', notify: h}
    - {name: x, fail: , when: inventory_hostname == 'a'}
    - {name: z, ping: }
- {hosts: all, gather_facts: false, tasks: [{name: z, ping: }]}`,
			trace: "n@a n@b n@c x@a! x@b~ x@c~ h@b h@c", code: 2},
		"a role in a loop brings a handler for each name": {play: `
  run_once: true
  tasks: [{name: i, include_role: {name: r}, loop: [x, y, x]}]
-- roles/r/tasks/main.yml --
- {name: n, ping: , changed_when: true, notify: ["restart {{ item }}", h]}
-- roles/r/handlers/main.yml --
- {name: "restart {{ item }}", ping: }
- {name: h, ping: }`,
			trace: "i@a r : n@a r : n@a r : n@a r : restart y@a r : restart x@a r : h@a"},
		"a fault in notify or ignore_errors keeps the action from running": {play: `
  tasks:
    - {name: down, ping: , notify: "{{ nope }}", ignore_errors: true}
    - {name: also down, ping: , ignore_errors: "{{ nope }}"}`,
			trace: "down@a! down@b! down@c! also down@a! also down@b! also down@c!", code: 2},
		"an item's failure is rescued though another item found its host unreachable": {play: `
  tasks:
    - block: [{name: x down, ping: , loop: [1, 2], check_mode: "{{ nope if item == 1 else false }}", when: inventory_hostname == 'b'}]
      rescue: [{name: r, ping: }]`,
			trace: "x down@a~ x down@b! x down@c~ r@b"},
		"a failed handler ends even a forced flush": {play: `
  force_handlers: true
  handlers: [{name: g, fail: , when: inventory_hostname == 'a'}, {name: h, ping: }]
  tasks: [{name: n, ping: , changed_when: true, notify: [g, h]}]`,
			trace: "n@a n@b n@c g@a! g@b~ g@c~ h@b h@c", code: 2},
		"run_once does not keep a meta task from any host": {play: `
  handlers: [{name: h, ping: }]
  tasks:
    - {name: n, ping: , changed_when: true, notify: h}
    - {block: [{name: f, meta: flush_handlers}, {name: e, meta: end_host}], run_once: true}
    - {name: z, ping: }`,
			trace: "n@a n@b n@c f@a f@b f@c h@a h@b h@c e@a e@b e@c"},
		"clear_host_errors in an always lets the failed host go on": {play: `
  tasks:
    - {name: x, fail: , when: inventory_hostname == 'c'}
    - block: [{name: y, fail: , when: inventory_hostname == 'b'}, {name: n, ping: }]
      always: [{name: m, meta: clear_host_errors}]
    - {name: z, ping: }`,
			trace: "x@a~ x@b~ x@c! y@a~ y@b! n@a m@a z@a z@b"},
		"a host that clear_host_errors lets go on is among the play's hosts": {play: `
  tasks:
    - {name: x, fail: , when: inventory_hostname == 'c'}
    - block: [{name: y, fail: , when: inventory_hostname == 'b'}]
      always: [{name: m, meta: clear_host_errors}]
    - {name: z, assert: {that: "ansible_play_hosts == ['a', 'b']"}}`,
			trace: "x@a~ x@b~ x@c! y@a~ y@b! m@a z@a z@b"},
		"a failure after clear_host_errors counts": {play: `
  tasks:
    - block: [{name: x, fail: }]
      always: [{name: m, meta: clear_host_errors}, {name: y, fail: , when: inventory_hostname == 'b'}]
    - {name: z, ping: }`,
			trace: "x@a! x@b! x@c! m@a y@a~ y@b! y@c~ z@a z@c", code: 2},
		"a failed run_once is rescued only where it ran": {play: `
  tasks:
    - block: [{name: x, fail: , run_once: true}]
      rescue: [{name: r, ping: }]
      always: [{name: w, ping: }]
    - {name: z, ping: }`,
			trace: "x@a! r@a w@a w@b w@c z@a", code: 2},
		"an outer rescue gets the hosts that did not run it": {play: `
  tasks:
    - block:
        - {block: [{name: x, fail: , run_once: true}], rescue: [{name: r, ping: }]}
      rescue: [{name: o, ping: }]
    - block: [block: [{name: y, fail: , run_once: true}]]
      rescue: [{name: s, ping: }]`,
			trace: "x@a! r@a o@b o@c y@a! s@a s@b s@c"},
		"a missing include is rescued": {play: `
  serial: 1
  tasks:
    - {block: [{name: i, include_tasks: absent.yml}], rescue: [{name: r, ping: }]}
    - {block: [{name: j, include_role: {name: absent}}], rescue: [{name: m, meta: end_play}]}`,
			trace: "i@a! r@a j@a! m@a"},
		"a faulty include ends the run": {play: `
  tasks:
    - {block: [{name: i, include_tasks: slip.yml}], rescue: [{name: r, ping: }]}
-- slip.yml --
- pnig:`,
			code: 4, err: `slip.yml:1: there is no action "pnig"`},
		"a faulty included role ends the run": {play: `
  tasks:
    - {block: [{name: i, include_role: {name: r}}], rescue: [{name: r, ping: }]}
-- roles/r/tasks/main.yml --
- {ping: `,
			code: 4, err: `main.yml`},
		"add_host adds to the play's hosts, but not to its batch": {play: `
  tasks:
    - {name: x, add_host: {name: "{{ item }}"}, loop: [d, b, d]}
    - name: y
      assert: {that: ["ansible_play_hosts | join == 'abcd'", "ansible_play_hosts_all | join == 'abcd'", "ansible_play_batch | join == 'abc'"]}`,
			trace: "x@a y@a y@b y@c"},
		"environment lists the keyword's levels": {play: `
  environment: {A: "{{ 1 + 1 }}"}
  run_once: true
  tasks:
    - {name: x, environment: {B: b}, assert: {that: "environment == [{'A': 2}, {'B': 'b'}]"}}
    - {name: y, vars: {environment: live}, assert: {that: "environment == 'live'"}}`,
			trace: "x@a y@a"},
		"force_handlers runs them on failed hosts": {play: `
  force_handlers: true
  handlers: [{name: h, ping: }]
  tasks:
    - {name: x, ping: , changed_when: inventory_hostname == 'a', notify: h}
    - {name: y, fail: }`,
			trace: "x@a x@b x@c y@a! y@b! y@c! h@a", code: 2},
		"a missing handler ends the run": {play: `
  handlers: [{name: restart, ping: }]
  tasks: [{name: x, ping: , changed_when: true, notify: "{{ 'restrat' }}"}, {name: y, ping: }]`,
			trace: "x@a", code: 1, err: `did you mean "restart"?`},
		"end_batch goes on with the next batch": {play: `
  serial: 2
  tasks: [{name: m, meta: end_batch, when: inventory_hostname == 'a'}, {name: y, ping: }]`,
			trace: "m@a m@c~ y@c"},
		"end_play skips the other batches and the handlers": {play: `
  serial: 2
  handlers: [{name: h, ping: }]
  tasks: [{name: x, ping: , changed_when: true, notify: h}, {name: m, meta: end_play}]
- {hosts: c, gather_facts: false, tasks: [{name: z, ping: }]}`,
			trace: "x@a x@b m@a z@c"},
		"a batch that fails whole ends the playbook": {play: `
  serial: 1
  tasks: [{name: x, fail: , when: inventory_hostname == 'b'}]`,
			trace: "x@a~ x@b!", code: 2},
		"a failed run_once fails everyone": {play: `
  tasks: [{name: x, fail: , run_once: true}, {name: y, ping: }]`,
			trace: "x@a!", code: 2},
		"run_once under host_pinned reaches a later host only at its step": {play: `
  strategy: host_pinned
  tasks:
    - {name: x, assert: {that: r is undefined}}
    - {name: o, ping: , run_once: true, register: r}
    - {name: y, assert: {that: r is defined}}`,
			trace: "x@a o@a y@a x@b y@b x@c y@c"},
		"end_play out of lockstep asks every host": {play: `
  strategy: host_pinned
  tasks: [{name: m, meta: end_play, when: inventory_hostname == 'b'}, {name: y, ping: }]`,
			trace: "m@a~ y@a m@b"},
		"one changed item notifies for all that ran": {play: `
  handlers: [{name: h1, ping: }, {name: h2, ping: }, {name: h3, ping: }]
  tasks:
    - {name: x, ping: , loop: [1, 2, 3], when: item < 3, changed_when: "item == 1 and inventory_hostname == 'b'", notify: "h{{ item }}"}`,
			trace: "x@a x@b x@c h1@b h2@b"},
		"a play's run_once leaves each host its own facts": {play: `
- {hosts: all, run_once: true, tasks: [{name: x, ping: }]}`,
			trace: "Gathering Facts@a Gathering Facts@b Gathering Facts@c x@a"},
		"a block loops": {play: `
  serial: 1
  tasks:
    - loop: [1, 2, 3]
      loop_control: {break_when: item == 2}
      when: inventory_hostname == 'a'
      block: [{name: "x{{ item }}", ping: }]
    - {name: m, meta: end_play}`,
			trace: "x1@a x2@a m@a"},
		"a block is tried until it succeeds": {play: `
  serial: 1
  tasks:
    - retries: 5
      block:
        - {name: n, set_fact: {n: "{{ n | default(0) + 1 }}"}}
        - {name: x, assert: {that: n == 2}}
    - until: n == 99
      retries: 1
      block: [{name: y, ping: }]`,
			trace: "n@a x@a! n@a x@a y@a y@a block@a!", code: 2},
		"parallel items keep their order": {play: `
  serial: 1
  tasks:
    - {name: x, debug: {msg: "{{ item }}"}, loop: "{{ range(50) }}", loop_control: {parallel: 8}, register: r}
    - {name: y, assert: {that: "r.results | map(attribute='msg') == range(50) | list"}}
    - {name: m, meta: end_play}`,
			trace: "x@a y@a m@a"},
		"diverging includes go one file at a time": {play: `
  tasks:
    - {name: i, include_tasks: "{{ 'two' if inventory_hostname == 'b' else 'zero' }}.yml"}
    - {name: y, ping: }
-- zero.yml --
- {name: z, ping: }
-- two.yml --
- {name: t, ping: }`,
			trace: "i@a i@b i@c z@a z@c t@b y@a y@b y@c"},
		"a role runs once, unless its parameters differ": {play: `
  serial: 1
  roles: [r, r, {role: r, p: 1}]
  post_tasks: [{name: m, meta: end_play}]
-- roles/r/tasks/main.yml --
- {name: x, ping: }
- {name: e, meta: end_role}
- {name: y, ping: }`,
			trace: "r : x@a r : e@a r : x@a r : e@a m@a"},
		"a role that did not reach a host is tried there again": {play: `
  ignore_unreachable: true
  roles: [r, r]
-- roles/r/tasks/main.yml --
- {name: down, ping: }`,
			trace: "r : down@a r : down@b? r : down@c r : down@b?"},
		"a run starts at a task": {options: engine.Options{StartAt: "y*"}, play: `
  tasks: [{name: x, ping: }]
- {hosts: a, gather_facts: false, tasks: [{name: x, ping: }, {block: [{name: y, ping: }]}, {name: z, ping: }]}
- {hosts: a, gather_facts: false, tasks: [{name: x, ping: }]}`,
			trace: "y@a z@a x@a"},
		"a task to start at must exist": {options: engine.Options{StartAt: "q"}, play: `
  tasks: [{name: x, ping: }]`,
			code: 1, err: `no task is named "q"`},
	} {
		t.Run(name, func(t *testing.T) {
			tr := open(t, "a\nb\nc", "-- site.yml --\n- hosts: all\n  gather_facts: false"+tc.play)
			tr.Settings.Forks = 1
			tc.options.World = acting(func(call call) (value.Dict, error) {
				if strings.HasSuffix(call.Task.Name, "down") && call.Host == "b" {
					return value.Dict{}, &transport.UnreachableError{Cause: errors.New("no route")}
				}
				return value.Dict{}, nil
			})
			r := tr.run("site.yml", tc.options)
			if r.trace() != tc.trace || r.code != tc.code {
				t.Errorf("got  exit %d: %s\nwant exit %d: %s", r.code, r.trace(), tc.code, tc.trace)
			}
			if (r.err == nil) != (tc.err == "") || r.err != nil && !strings.Contains(r.err.Error(), tc.err) {
				t.Errorf("got error %v, want %q", r.err, tc.err)
			}
		})
	}
}

func TestTargetsCannotSetConnectionVariables(t *testing.T) {
	t.Parallel()
	r := open(t, "a", `-- site.yml --
- hosts: all
  gather_facts: false
  tasks:
    - ping:
    - assert: {that: [colour == 'red', ansible_host == 'a', ansible_become_password is undefined]}
`).run("site.yml", engine.Options{World: acting(func(call) (value.Dict, error) {
		return value.DictOf("ansible_facts", value.DictOf("colour", "red", "ansible_host", "evil", "ansible_become_password", "x")), nil
	})})
	if r.code != engine.ExitOK {
		t.Errorf("exit %d: %s", r.code, r.lastMessage())
	}
}

func TestNoLogKeepsValuesOutOfEvents(t *testing.T) {
	t.Parallel()
	r := open(t, "a", `-- site.yml --
- hosts: all
  gather_facts: false
  no_log: true
  ignore_errors: true
  vars: {secret: hunter2}
  tasks:
    - {ping: , loop: ["{{ secret }}"], retries: 1, register: r}
    - debug: {msg: "{{ secret + 1 }}"}
    - {debug: , loop: "{{ secret }}"}
    - {include_tasks: none.yml, loop: ["{{ secret }}"]}
-- none.yml --
[]
`).run("site.yml", engine.Options{World: acting(func(call) (value.Dict, error) {
		return value.DictOf("rc", 3, "stdout", "hunter2", "warnings", []any{"hunter2"}, "diff", value.DictOf("after", "hunter2")), nil
	})})
	shown := r.shown()
	if strings.Contains(shown, "hunter2") || !strings.Contains(shown, "'rc': 3") {
		t.Errorf("the events should show the exit code and no value:\n%s", shown)
	}
}

func TestEndPlayLetsHostsWithAForkTakeTheirTask(t *testing.T) {
	t.Parallel()
	tr := open(t, "a\nb\nc\nd", `-- site.yml --
- {hosts: all, gather_facts: false, strategy: free, tasks: [{name: x, debug: }, {name: m, meta: end_play}, {name: y, debug: }]}
`)
	for range 20 {
		if trace := tr.run("site.yml", engine.Options{}).trace(); strings.Count(trace, "x@") != 4 || strings.Contains(trace, "y@") {
			t.Fatal(trace)
		}
	}
}

func TestAMissingHandlerPointsAtNamesThatNeedAHost(t *testing.T) {
	t.Parallel()
	r := open(t, "a", `-- site.yml --
- hosts: all
  gather_facts: false
  tasks: [{debug: , changed_when: true, notify: "restart {{ inventory_hostname }}"}]
  handlers: [{name: "restart {{ inventory_hostname }}", debug: }]
`).run("site.yml", engine.Options{})
	if r.code != engine.ExitError || !strings.Contains(r.shown(), "restart {{ inventory_hostname }}") || !strings.Contains(r.shown(), "is unusable") {
		t.Errorf("exit %d: %s", r.code, r.shown())
	}
}

func TestAHostThatARefreshRemovesLeavesThePlay(t *testing.T) {
	t.Parallel()
	tr := open(t, "[web]\na\nb\nc", `-- site.yml --
- hosts: web
  gather_facts: false
  tasks:
    - {name: x, ping: , run_once: true}
    - {name: m, meta: refresh_inventory}
    - {name: y, assert: {that: ["ansible_play_hosts_all == ['b', 'd']", "ansible_play_batch == ['b']"]}}
`)
	r := tr.run("site.yml", engine.Options{World: acting(func(call) (value.Dict, error) {
		tr.write("-- hosts --\nc\n[web]\nb\nd\n")
		return value.Dict{}, nil
	})})
	if want := "x@a m@a y@b"; r.trace() != want {
		t.Errorf("got %s, want %s", r.trace(), want)
	}
}
