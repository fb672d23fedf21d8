action: ansible.builtin.set_fact
before: [{meta: clear_facts}, {set_fact: {a: unset}}]
expression: "[a, ansible_facts.a | default('no fact')]"
cases:
  - {args: {a: "yes"}}
  - {args: {a: [1, {b: "{{ 1 + 1 }}"}], cacheable: true}}
  - {args: {a: null, cacheable: "no"}}
  - {args: {a: "{{ omit }}", b: 1}}
  - {args: {"{{ 'a' }}": 1}}
  - {args: {a-b: 1}}
  - {args: {cacheable: true}}
  - {args: {a: 1}, keywords: {delegate_to: localhost, delegate_facts: true}}
  - {args: {a: 1}, keywords: {changed_when: true}}
  - {line: a=true b=1}
