action: ansible.builtin.include_tasks
in_block: true
before: [{set_fact: {seen: []}}]
expression: seen
cases:
  - {line: tasks/add.yml}
  - {args: {file: tasks/add.yml}, keywords: {vars: {given: 1}}}
  - {args: {file: tasks/add.yml}, keywords: {when: "seen == []"}}
  - {args: {file: tasks/empty.yml}}
  - {args: {file: tasks/add.yml, apply: {environment: {A: b}}}, keywords: {loop: [1, 2]}}
# What an include registers only echoes its arguments. drover's echo has no apply, and each item says that it neither changed nor failed.
ignore: ['^result\.results\.\*\.(include_args|changed|failed)$']
