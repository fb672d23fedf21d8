action: ansible.builtin.include_role
in_block: true
before: [{set_fact: {seen: []}}]
expression: seen
cases:
  - {args: {name: app, public: false}}
  - {args: {name: app, public: false, vars_from: other, defaults_from: other.yml}}
  - {args: {name: app, public: false, tasks_from: other, handlers_from: other}}
  - {args: {name: app, public: false, allow_duplicates: false, vars_from: main.yml}}
  - {args: {role: strict, rolespec_validate: false, vars_from: main}}
  - {args: {name: app, apply: {environment: {A: b}}}}
# What an include registers only echoes its arguments. drover's echo has no apply, and calls role by its other name.
ignore: ['^result\.include_args\.(apply|role|name)$']
newer: [rescuable]
