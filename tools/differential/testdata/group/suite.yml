action: ansible.builtin.group
setup: apt-get -qq install --no-install-recommends libuser >/dev/null 2>&1; groupadd -g 1601 web
states:
  absent: ""
  present: groupadd -g 1600 ops
  primary: groupadd -g 1600 ops; useradd -g ops ann
cases:
  - {state: absent, args: {name: ops}}
  - {state: absent, args: {name: ops, system: true}}
  - {state: absent, args: {name: ops, gid_min: 3000, gid_max: 3001}}
  - {state: absent, args: {name: ops, gid: 1601}}
  - {state: absent, args: {name: ops, gid: 1601, non_unique: true}}
  - {state: absent, args: {name: ops, gid: 1600, local: true}}
  - {state: absent, args: {name: ops, gid: 1601, local: true, non_unique: true}}
  - {state: absent, args: {name: "1601", state: absent}}
  - {state: absent, args: {name: "", state: absent}}
  - {state: present, args: {name: ops, gid: 1600, system: true}}
  - {state: present, args: {name: ops, gid: 1601, non_unique: true}}
  - {state: present, args: {name: ops, gid: 1700, local: true}}
  - {state: present, args: {name: ops, state: absent, local: true}}
  - {state: primary, args: {name: ops, gid: 1700}}
  - {state: primary, args: {name: ops, gid: 1700, local: true}}
  - {state: primary, args: {name: ops, state: absent}}
  - {state: primary, args: {name: ops, state: absent, force: true}}
ignore: ['^files\./etc/\w+-$']
except:
  - {at: '^check\.result\.(name|state|gid|system)$', want: ^$, why: In check mode Ansible leaves out keys that the real run has.}
  - {at: ^check\.status$, case: '"local":true.*non_unique', why: Ansible foresees a change where the real run fails.}
  - {at: '^run\.files\./etc/g?shadow$', got: ^$, want: content=kept, why: 'libuser writes these files again, as they were.'}
