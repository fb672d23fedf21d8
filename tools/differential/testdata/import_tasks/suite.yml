action: ansible.builtin.import_tasks
in_block: true
before: [{set_fact: {seen: []}}]
expression: seen
cases:
  - {line: tasks/add.yml}
  - {args: {file: tasks/add.yml}, keywords: {vars: {given: 1}}}
  - {args: {file: tasks/add.yml}, keywords: {when: "seen == []"}}
  - {args: {file: tasks/empty.yml}}
