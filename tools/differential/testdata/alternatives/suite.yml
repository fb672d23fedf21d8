action: community.general.alternatives
functions: |
  add() { update-alternatives --quiet --install /srv/case/tool tool "$@"; }
  both() { add /usr/bin/true 60 --slave /srv/case/help help /usr/bin/yes; add /usr/bin/false 10; }
states:
  absent: ""
  auto: both
  manual: both; update-alternatives --quiet --set tool /usr/bin/false
generate:
  - per_state: 3
    always: {name: [tool], path: [/usr/bin/true, /usr/bin/false, /usr/bin/env], link: [/srv/case/tool]}
    sometimes:
      state: []
      priority: [60, 90]
      subcommands: [[], [{name: help, link: /srv/case/help, path: /usr/bin/yes}], [{name: more, link: ~/more, path: /usr/bin/seq}]]
cases:
  - {state: absent, args: {name: tool, path: /usr/bin/true}}
  - {state: absent, args: {name: tool, path: /usr/bin/gone, link: /srv/case/tool}}
  - {state: absent, args: {name: tool, path: /usr/bin/true, link: /srv/case/tool, family: f}}
  - {state: auto, args: {name: tool, path: /usr/bin/true, link: /srv/case/moved}}
  - {state: auto, args: {name: tool, path: /usr/bin/true, family: f}}
  - {state: auto, args: {name: tool, path: /usr/bin/true, slaves: []}}
  - {state: auto, args: {name: tool, path: /usr/bin/true, priority: 5, state: present}}
  - {state: auto, args: {name: tool, family: f, state: absent}}
  - {state: manual, args: {name: tool, path: /usr/bin/false, state: absent}}
  - {state: manual, args: {name: tool, path: /usr/bin/false, state: auto}}
except:
  - {at: '^run\.files\..*/(help|tool)$', case: '"path":"/usr/bin/true","priority":(5|90),"state":"\w+"\}', why: Ansible drops a program's subcommands when only its priority changes.}
