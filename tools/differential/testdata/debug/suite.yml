action: ansible.builtin.debug
keywords: {vars: {n: 1, d: {a: [1, 2]}, named: n}}
cases:
  - {args: {}}
  - {args: {msg: [a, "{{ n }}", {b: null}]}}
  - {args: {msg: null}}
  - {args: {msg: "{{ absent }}"}}
  - {args: {var: d.a | length}}
  - {args: {var: "{{ named }}"}}
  - {args: {var: absent}}
  - {args: {var: n, msg: a}}
  - {args: {msg: a, verbosity: 1}}
  - {args: {msg: a, verbosity: "0"}}
  - {args: {msg: a, verbosity: some}}
  - {line: 'msg="two words"'}
