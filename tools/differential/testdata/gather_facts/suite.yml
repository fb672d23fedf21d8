action: ansible.builtin.gather_facts
before: [{meta: clear_facts}]
expression: "[ansible_facts.pkg_mgr | default(none), ansible_facts.user_id | default(none)]"
states:
  plain: ""
  local: mkdir facts; echo '{"a":1}' >facts/own.fact
cases:
  - {state: plain, args: {gather_subset: ["!all", "!min", pkg_mgr], filter: ansible_pkg_mgr, parallel: false, gather_timeout: 20}}
  - {state: local, args: {gather_subset: ["!all", "!min", local], filter: ansible_local, fact_path: /srv/case/facts}}
  - {state: plain, args: {gather_subset: [unknown]}}
