action: ansible.builtin.include_vars
before: [{include_vars: reset.yml}]
expression: "[a, d, named]"
cases:
  - {line: one.yml}
  - {args: {file: one.yml, name: named}}
  - {args: {file: one.yml, hash_behaviour: merge}}
  - {args: {file: empty.yml}}
  - {args: {file: list.yml}}
  - {args: {file: absent.yml}}
  - {args: {file: one.yml, depth: 1}}
  - {args: {dir: vars/many}}
  - {args: {dir: vars/many, ignore_unknown_extensions: true}}
  - {args: {dir: vars/many, ignore_unknown_extensions: true, depth: 1, name: named}}
  - {args: {dir: vars/many, ignore_unknown_extensions: true, hash_behaviour: merge}}
  - {args: {dir: vars/many, files_matching: ^b}}
  - {args: {dir: vars/many, ignore_files: [notes.txt, b.json]}}
  - {args: {dir: vars/many, ignore_files: notes.txt b.json}}
  - {args: {dir: vars/many, extensions: [txt], ignore_unknown_extensions: true}}
  - {args: {dir: vars/absent}}
