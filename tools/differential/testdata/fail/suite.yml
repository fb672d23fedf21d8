action: ansible.builtin.fail
on_failure: ['^result\.msg$']
cases:
  - {args: {}}
  - {args: {msg: stop}}
  - {args: {msg: [1, {a: b}]}}
  - {args: {msg: null}}
  - {args: {msg: stop}, keywords: {failed_when: false}}
