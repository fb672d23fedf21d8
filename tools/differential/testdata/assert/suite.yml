action: ansible.builtin.assert
keywords: {vars: {n: 1, checks: [n == 1, n > 1]}}
on_failure: ['^result\.(assertion|evaluated_to)$']
cases:
  - {args: {that: n == 1}}
  - {args: {that: [true, n == 2], fail_msg: [a, b]}}
  - {args: {that: false, msg: a}}
  - {args: {that: [], success_msg: [a, b], quiet: true}}
  - {args: {that: true, success_msg: 5}}
  - {args: {that: "{{ checks }}"}}
  - {args: {that: n}}
  - {args: {that: absent == 1}}
  - {args: {that: true, fail_msg: "{{ absent }}"}}
  - {args: {that: true, success_msg: null}}
  - {args: {quiet: true}}
except:
  - {at: status$, case: 'success_msg":(5|null)', why: 'Ansible fails an assertion that holds, over the type of its message.'}
