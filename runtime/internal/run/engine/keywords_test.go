package engine_test

import (
	"testing"

	"github.com/drover-run/drover/runtime/internal/run/engine"
)

// Each play asserts what ansible-core 2.20 gives for it.
func TestKeywords(t *testing.T) {
	t.Parallel()
	for name, play := range map[string]string{
		"omit removes an argument that has a default": `
  module_defaults: {debug: {msg: default}}
  tasks:
    - {debug: {msg: "{{ omit }}"}, register: omitted}
    - {debug: {msg: own}, args: {msg: "{{ nowhere }}"}, register: overridden}
    - {debug: , register: plain}
    - assert: {that: ["[omitted.msg, overridden.msg, plain.msg] == ['Hello world!', 'own', 'default']"]}`,

		"an action's defaults add to its group's": `
  module_defaults: {set_fact: {a: action}, group/own.tools.facts: {a: outer, b: outer, c: outer}}
  tasks:
    - {set_fact: {d: task}, module_defaults: {group/own.tools.facts: {a: inner, b: inner}}}
    - assert: {that: ["[a, b, d] == ['action', 'inner', 'task']", c is undefined]}
-- collections/ansible_collections/own/tools/meta/runtime.yml --
action_groups: {facts: [ansible.builtin.set_fact]}`,

		"a delegate that comes to null is not the host itself": `
  tasks:
    - {debug: , delegate_to: "{{ none }}", register: nobody, ignore_errors: true}
    - {debug: , delegate_to: "{{ omit }}"}
    - {debug: , delegate_to: ""}
    - assert: {that: nobody is failed}`,

		"only omit leaves a keyword to the block": `
  tasks:
    - block:
        - block: [{fail: , ignore_errors: "{{ omit }}"}, set_fact: {went: on}, {fail: , ignore_errors: "{{ none }}"}]
          rescue: [set_fact: {rescued: true}]
      ignore_errors: true
    - assert: {that: [went, rescued]}`,

		"failed_when excuses the files of include_vars": `
  tasks:
    - {include_vars: absent.yml, failed_when: false, register: r}
    - {include_vars: {dir: absent}, failed_when: false}
    - {include_vars: site.yml, failed_when: false}
    - {include_vars: absent.yml, ignore_errors: true, retries: 1, delay: 0, register: again}
    - assert: {that: ["r.ansible_included_var_files == []", again is failed, again.attempts == 1]}`,

		"a faulty changed_when does not hide a change": `
  tasks:
    - {command: "true", connection: local, changed_when: nowhere, register: r, ignore_errors: true}
    - assert: {that: [r is failed, r is changed]}`,

		"a label sees its item's result, and a faulty one leaves it": `
  tasks:
    - {debug: {msg: "{{ item }}"}, loop: [1], register: r, loop_control: {label: "{{ r.msg }}"}}
    - {ping: , connection: local, changed_when: true, loop: [1], register: s, loop_control: {label: "{{ nowhere }}"}, ignore_errors: true}
    - assert: {that: [s is failed, s is changed, "s.results[0].ping == 'pong'"]}`,

		"async in check mode runs nothing": `
  check_mode: true
  connection: local
  vars: {made: "{{ playbook_dir }}/made", ansible_async_dir: "{{ playbook_dir }}/jobs"}
  tasks:
    - {command: "touch {{ made }}", async: 60, poll: 1, register: polled}
    - {command: "touch {{ made }}", async: 60, poll: 0, register: left}
    - {async_status: {jid: "{{ left.ansible_job_id }}"}, register: status, until: status is finished}
    - assert: {that: [polled is skipped, left is changed, status is skipped, made is not exists]}`,

		"a rescue sees every item": `
  tasks:
    - block: [{fail: , loop: [1, 2], when: item == 2}]
      rescue: [assert: {that: "ansible_failed_result.results | map(attribute='item') == [1, 2]"}]`,

		"a role's own folder is searched first, except by a nested import": `
  vars: {seen: []}
  tasks:
    -
    - {import_role: {name: ./r, tasks_from: sub/x}, environment: ""}
    - import_role: {name: ./r}
    - assert: {that: "seen == ['./r', './r', './r', 'sub']"}
-- r/tasks/main.yml --
- import_tasks: sub/x.yml
-- r/tasks/sub/x.yml --
- include_tasks: y.yml
- import_tasks: y.yml
-- r/tasks/sub/y.yml --
- set_fact: {seen: "{{ seen + ['sub'] }}"}
-- r/tasks/y.yml --
- set_fact: {seen: "{{ seen + [role_name] }}"}`,
	} {
		t.Run(name, func(t *testing.T) {
			r := open(t, "a", "-- site.yml --\n- hosts: all\n  gather_facts: false"+play).run("site.yml", engine.Options{})
			if r.code != engine.ExitOK {
				t.Errorf("exit %d, %v: %s: %s", r.code, r.err, r.trace(), r.lastMessage())
			}
		})
	}
}
