package engine_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/load/vars"
	"github.com/drover-run/drover/runtime/internal/run/engine"
)

// TestCostIsLinear counts what a run allocates, which unlike its time is the same
// on every machine. Ten times the n may cost twelve times as much.
func TestCostIsLinear(t *testing.T) {
	if !testenv.Alone(t) {
		return
	}
	const loop = `, loop: "{{ range(n) | list }}"`
	unrelated := vars.Layer{}
	for i := range 10_000 {
		unrelated[fmt.Sprint("v", i)] = vars.Var{Value: []any{i}}
	}
	for name, tc := range map[string]struct {
		task    string
		perHost bool // n counts hosts, each of which runs the task
	}{
		"set_fact":    {task: `{set_fact: {last: "{{ item }}"}` + loop + `}`},
		"include":     {task: `{include_tasks: one.yml` + loop + `}`},
		"two roles":   {task: `{block: [{include_role: {name: a}}, {include_role: {name: b}}, {meta: flush_handlers}]` + loop + `}`},
		"block":       {task: `{block: [{set_fact: {last: "{{ item }}"}}]` + loop + `}`},
		"append":      {task: `{set_fact: {result: "{{ result | default([]) + [item] }}"}, register: r, when: item >= 0` + loop + `}`},
		"concat":      {task: `{set_fact: {result: !expr "concat(result ?? [], [item])"}` + loop + `}`},
		"combine":     {task: `{set_fact: {result: "{{ result | default({}) | combine({'k' ~ item: item}) }}"}, register: r` + loop + `}`},
		"own vars":    {task: `{set_fact: {result: "{{ hostvars.h1.v7 + vars.v8 }}"}` + loop + `}`},
		"batching":    {task: `{set_fact: {result: "{{ range(n) | map('regex_replace', '^', 'v') | map('extract', vars) | sum(start=[]) | batch(7) }}"}}`},
		"hostvars":    {task: `{set_fact: {x: "{{ hostvars[groups.all[-1]].inventory_hostname ~ ansible_play_hosts | length }}"}}`, perHost: true},
		"gathering":   {task: `{set_fact: {x: "{{ groups.all | map('extract', hostvars, 'v1') }}"}, run_once: true}`, perHost: true},
		"counting":    {task: `{set_fact: {x: "{{ hostvars | length }}"}}`, perHost: true},
		"own include": {task: `{include_tasks: one.yml, loop: ["{{ inventory_hostname }}"]}`, perHost: true},
		"add_host":    {task: `{block: [{add_host: {name: "n{{ item }}", groups: new}, when: "item not in groups.new | default([])"}]` + loop + `}`},
		"group_by":    {task: `{group_by: {key: everyone}}`, perHost: true},
	} {
		cost := func(n int) float64 {
			hosts := 1
			if tc.perHost {
				hosts = n
			}
			tr := open(t, fmt.Sprintf("h[1:%d]", hosts), strings.Join([]string{
				"-- site.yml --", "- {hosts: all, gather_facts: false, tasks: [" + tc.task + "]}",
				"-- warm.yml --", "- {hosts: h1, gather_facts: false, tasks: [debug: ]}",
				"-- one.yml --", `- set_fact: {result: "{{ result | default([]) + [item] }}"}`,
				"-- roles/a/tasks/main.yml --", "- {debug: , changed_when: true, notify: a}",
				"-- roles/a/handlers/main.yml --", "- {name: a, debug: }",
				"-- roles/b/handlers/main.yml --", "- {name: b, debug: }",
			}, "\n"))
			tr.ExtraVars = vars.Stack{unrelated, {"n": {Value: n}}}
			quiet := engine.Options{Events: func(event.Event) {}}
			tr.run("warm.yml", quiet)
			_, bytes := testenv.Allocations(t, func() {
				if r := tr.run("site.yml", quiet); r.code != engine.ExitOK {
					t.Fatalf("%s: exit %d: %v", name, r.code, r.err)
				}
			})
			return float64(bytes)
		}
		if small, large := cost(500), cost(5000); large > 12*small {
			t.Errorf("%s: %.0f bytes for 500, but %.0f for 5000", name, small, large)
		}
	}
}

// A witness equals nothing, and counts the searches that pass it.
type witness struct{ passed *atomic.Int64 }

func (w witness) Equal(any) bool {
	w.passed.Add(1)
	return false
}

func TestALongListIsNotScannedForEachSearch(t *testing.T) {
	t.Parallel()
	for _, expression := range []string{
		"{{ names | select('in', long) | list | length }}",
		"{{ 2000 - names | reject('in', long) | list | length }}",
		"{{ names | batch(1) | selectattr('0', 'in', long) | list | length }}",
		"{{ names | select('in', long + [(1, 2)]) | list | length }}",
		"{{ names | batch(1) | select('subset', long) | list | length }}",
		"{{ names | intersect(long) | length }}",
		"{{ 2000 - names | difference(long) | length }}",
		"{% for name in names if name in long %}{{ loop.length if loop.last else '' }}{% endfor %}",
		"{% for name in names if long is contains(name) %}{{ loop.length if loop.last else '' }}{% endfor %}",
		"{% for name in names[::2] if long.index(name) %}{{ loop.length if loop.last else '' }}{% endfor %}",
		"{% set seen = [] %}{% for name in names if name in long %}{% set _ = seen.append(name) %}{% endfor %}{{ seen | length }}",
	} {
		var passed atomic.Int64
		names, long := []any{}, []any{witness{&passed}}
		for i := range 2000 {
			if names = append(names, fmt.Sprint("n", i)); i%2 == 0 {
				long = append(long, names[i])
			}
		}
		tr := open(t, "h", fmt.Sprintf("-- site.yml --\n- {hosts: all, gather_facts: false, tasks: [debug: {msg: %q}]}", expression))
		tr.ExtraVars = vars.Stack{{"names": {Value: names}, "long": {Value: long}}}
		if got := tr.run("site.yml", engine.Options{}).lastMessage(); got != "1000" || passed.Load() > 20 {
			t.Errorf("%s gave %s after %d scans", expression, got, passed.Load())
		}
	}
}
