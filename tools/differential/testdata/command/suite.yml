action: ansible.builtin.command
userlands: true
states:
  plain: |
    mkdir 'a[1]' closed; chmod 700 closed; touch f .hidden 'a[1]/g'; ln -s nowhere dangling; ln -s 'a[1]' link
    printf 'touch ran\n' >bare; printf '#!/no/such/shell\n' >orphan; printf '#!/bin/sh\necho "$#:$1:$2"\n' >args; chmod +x bare orphan args
vary: [^result\.(start|end|delta)$]
on_failure: [^result\.(stdout|stderr)$]
cases:
  - {line: "/srv/case/args 'a  b' \"c\\\"d\" #e"}
  - {line: "/srv/case/args * >f chdir=/srv/case"}
  - {line: "/srv/case/args '$HOME' ${NONE}$A", keywords: {environment: {A: "x y"}}}
  - {line: "/srv/case/args ~daemon/x ~nosuch"}
  - {line: "/srv/case/args $A $$", keywords: {environment: {A: "~"}}}
  - {args: {cmd: "/srv/case/args ~ $HOME", expand_argument_vars: false, executable: /bin/bash}}
  - {args: {argv: [./args, 1, ""], chdir: /srv/case}}
  - {args: {cmd: "args a"}, keywords: {environment: {PATH: "/srv/case:/usr/bin"}}}
  - {args: {cmd: "/bin/pwd", chdir: /srv/case/link}}
  - {args: {cmd: "echo 'a\\nb' -n"}}
  - {args: {cmd: "echo 'open"}}
  - {args: {cmd: "cd /"}}
  - {args: {cmd: "A=b /srv/case/args"}}
  - {args: {cmd: "no-such-program"}}
  - {args: {cmd: ./bare, chdir: /srv/case}}
  - {args: {cmd: /srv/case/orphan}}
  - {args: {cmd: /srv/case/f}}
  - {args: {cmd: /srv/case/closed}}
  - {args: {cmd: "sh -c 'echo out; echo err >&2; exit 127'"}}
  - {args: {cmd: "sh -c 'kill -TERM $$'"}}
  - {args: {cmd: "sh -c 'exit 143'"}}
  - {args: {cmd: cat}}
  - {args: {cmd: cat, stdin: "a\r\n\n", strip_empty_ends: false}}
  - {args: {cmd: "cat", stdin: é, stdin_add_newline: false, strip_empty_ends: false}}
  - {args: {cmd: "/usr/bin/printf ' a\\rb\\fc \\r\\n\\n'"}}
  - {args: {cmd: "true", chdir: /no/such/dir}}
  - {args: {cmd: "true", chdir: /srv/case/closed}, keywords: {become: true, become_user: nobody}}
  - {args: {cmd: touch new, chdir: "/srv/case/a[1]", creates: new}}
  - {args: {cmd: "true", creates: /srv/case/dangling}}
  - {args: {cmd: "true", creates: "/srv/case/*hidden"}}
  - {args: {cmd: "true", creates: "/srv/case/a[1]"}}
  - {args: {cmd: "true", creates: /srv/case/f/, removes: "/srv/case/[!a-e]"}}
  - {args: {cmd: "true", creates: "/srv/case/[^f]"}}
  - {args: {cmd: "true", creates: ""}}
  - {args: {cmd: rm f, chdir: /srv/case, removes: ../case/f}}
except:
  - {at: ^check.status$, case: '"creates":""', why: Ansible's check takes an empty creates for a condition}
  - {at: 'result.(changed|rc|stderr)$', case: 'orphan|"cd /"', why: "A limit: a shell starts the program, and reports this failure as status 127"}
  - {at: '^(run|again|law).', case: \./bare, why: "A limit: a shell starts the program, and runs a text without #! as a script"}
  - {at: '^(check|run|again|law).', case: '\[\^f\]', userland: busybox, why: "A limit: BusyBox's shell reads [^f] as [!f]"}
