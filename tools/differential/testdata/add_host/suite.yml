action: ansible.builtin.add_host
expression: >-
  [groups.all | sort, groups.g | default([]) | sort,
  hostvars[outcome.add_host.host_name | default('vm1')].group_names, hostvars[outcome.add_host.host_name | default('vm1')].v | default(none)]
cases:
  - {args: {name: a}}
  - {args: {hostname: "b:2200", groups: "g, h", v: [1]}}
  - {args: {host: c, group: [g]}}
  - {args: {name: "[::1]:22", groupname: g}}
  - {args: {name: d, groups: {g: 1}}}
  - {args: {name: vm1, v: 2}}
  - {args: {groups: g}}
