action: ansible.builtin.shell
states:
  plain: touch f
vary: [^result\.(start|end|delta)$]
on_failure: [^result\.(stdout|stderr)$]
cases:
  - {line: "echo $0 $# $(umask) $PWD >f; echo a  'b  c' chdir=/srv/case"}
  - {line: "cat <<END\n  a\nEND\necho b\n"}
  - {args: {cmd: "echo $0 ${BASH_VERSION:+bash}", executable: bash}}
  - {args: {cmd: "print(1)", executable: /usr/bin/python3}}
  - {args: {cmd: "true", executable: /no/such/shell}}
  - {args: {argv: [echo, "$HOME", "a;b"]}}
  - {args: {cmd: "echo first\nif"}}
  - {args: {cmd: "true\nno-such-program"}}
  - {args: {cmd: "return 3; echo after", executable: /bin/bash}}
  - {args: {cmd: "kill -9 $$"}}
  - {args: {cmd: "yes | head -n 1; ls /proc/self/fd; grep SigIgn /proc/self/status"}}
  - {args: {cmd: "sleep 5 >/dev/null 2>&1 & echo started"}}
  - {args: {cmd: "echo a >/dev/stderr; echo b >/dev/stdout; echo c >>/dev/stderr"}}
  - {args: {cmd: "read a; echo \"$a\"; cat", stdin: "x\ny", stdin_add_newline: false, strip_empty_ends: false}}
  - {args: {cmd: "echo \"$A|$B|$C\""}, keywords: {environment: {A: "$HOME 'x'", B: 1, C: true}}}
  - {args: {cmd: "echo $HOME $USER; id -un", chdir: /srv/case}, keywords: {become: true, become_user: daemon}}
  - {args: {cmd: " "}}
  - {args: {cmd: "rm f; touch g", chdir: /srv/case, creates: g, removes: f}}
scrub:
  # The C library's own two signals stay as whatever started the machine had them.
  - {text: '(SigIgn:\t0{7})[01][08]', with: '${1}00'}
