action: ansible.builtin.meta
# Ansible takes the action only as free-form text, and passes over the argument.
before: [{set_fact: {kept: 1, cacheable: true}}]
expression: ansible_facts.kept | default(none)
cases:
  - {line: noop, args: {action: noop}}
  - {line: clear_facts}
  - {line: clear_facts, keywords: {when: false}}
  - {line: end_host, keywords: {when: false}}
  - {line: flush_handlers}
  - {line: refresh_inventory}
  - {line: clear_host_errors}
