action: ansible.builtin.replace
userlands: true
functions: |
  text() { printf '[a]\nport = 1\nhost = x\n[b]\nport = 2\n' >"$1"; }
states:
  absent: ""
  present: text f
  other-owner: text f; chown nobody:nogroup f; chmod 640 f
  link: text real; ln -s real f
  link-to-device: ln -s /dev/null f
  dangling-link: ln -s nowhere f
  hard-link: text f; ln f twin
  directory: mkdir f
  acl: text f; setfacl -m u:nobody:r f
generate:
  - per_state: 2
    always:
      path: [/srv/case/f]
      regexp: ['^port = (\d)', nothing]
    sometimes:
      replace: ['port = \g<1>0', ""]
      after: ['\[b\]']
      before: ['\[b\]', missing]
      mode: ["0600", u+x]
      owner: [daemon]
      backup: []
cases:
  - {state: present, args: {path: /srv/case/f, regexp: '\d$', replace: "9", group: adm, validate: grep -q 9 %s, encoding: ascii, unsafe_writes: true}, keywords: {diff: true}}
  - {state: absent, args: {path: /srv/case/f, regexp: x, attributes: "-i", seuser: a, serole: b, setype: c, selevel: d}}
