action: ansible.builtin.fetch
userlands: true
before:
  - {raw: rm -rf /run/got; mkdir /run/got; echo old >/run/got/old; chmod 640 /run/got/old, delegate_to: localhost}
expression: |-
  lookup('pipe', 'cd /run/got; find . -printf "%p %y %m %s\\n" | sort')
states:
  absent: ""
  present: echo text >f
  private: echo text >f; chmod 600 f
  link: echo text >real; ln -s real f
  link-to-device: ln -s /dev/null f
  dangling-link: ln -s nowhere f
  folder: mkdir f
generate:
  - always: {src: [/srv/case/f], dest: [/run/got/]}
    chance: 0.5
    sometimes: {flat: [true], fail_on_missing: [false], validate_checksum: [false]}
cases:
  - {state: present, args: {src: /srv/case/./f, dest: /run/got/new/../to}}
  - {state: present, args: {src: /srv/case/f, dest: /run/got/old, flat: true}}
  - {state: present, args: {src: /srv/case/f, dest: /run/got, flat: true}}
  - {state: present, args: {src: /srv/case/f, dest: /run/got/a/b, flat: true, mode: "0600", force: true}}
  - {state: present, args: {src: /../../srv/case/f, dest: /run/got/a/b}}
  - {state: folder, args: {src: /srv/case/f, dest: /run/got, fail_on_missing: false}}
  - {state: absent, args: {src: /srv/case/f, dest: /run/got, fail_on_missing: false}}
  - {state: private, args: {src: /srv/case/f, dest: /run/got, fail_on_missing: false}, keywords: &nobody {become: true, become_user: nobody}}
  - {state: present, args: {src: /srv/case/f, dest: /run/got}, keywords: *nobody}
except:
  - {at: '^check\.result\.msg$', why: drover words the reason for a skip itself}
  - {at: '^(run|again)\.(status|expression)$', case: '"src":"/\.\.', why: "Ansible writes outside the host's folder"}
  - {at: 'result\.msg$', case: ^private .*become, want: '^$', why: Ansible gives no reason for leaving the file}
