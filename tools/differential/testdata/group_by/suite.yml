action: ansible.builtin.group_by
expression: group_names
cases:
  - {args: {key: a b}}
  - {args: {key: c, parents: [p, q r]}}
  - {args: {key: d, parents: s}}
  - {args: {parents: s}}
  - {line: "key=e_{{ 1 + 1 }}"}
