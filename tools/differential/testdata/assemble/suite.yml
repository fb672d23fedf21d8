action: ansible.builtin.assemble
userlands: true
setup: cp -r /run/suite/files/parts .; ln -s Z.txt parts/40-link.conf; ln -s nowhere parts/50-dangling.conf
states:
  absent: ""
  present: echo old >f
  other-owner: echo old >f; chown nobody:nogroup f; chmod 640 f
  link: echo old >real; chmod 600 real; chown daemon real; ln -s real f
  link-to-same: echo one >real; ln -s real f
  dangling-link: ln -s nowhere f
  hard-link: echo old >f; ln f twin
  acl: echo old >f; setfacl -m u:nobody:r f
generate:
  - always: {src: [/srv/case/parts], dest: [/srv/case/f]}
    sometimes:
      delimiter: ["--", '#\t\xc3\xa9 é\u0041\101\n']
      regexp: ['\.conf$', nothing]
      ignore_hidden: [true]
      mode: ["0600"]
      group: [daemon]
      backup: [true]
  - states: [absent, other-owner, link]
    chance: 0.4
    always: {src: [parts], dest: [/srv/case/f], remote_src: [false]}
    sometimes: {delimiter: ["--", '--\n'], ignore_hidden: [true], owner: [daemon], decrypt: [false]}
cases:
  - {state: link-to-same, args: {src: /srv/case/parts, dest: /srv/case/f, regexp: ^10, mode: "0600", owner: daemon}}
  - {state: link, args: {src: parts, dest: /srv/case/f, remote_src: false, follow: true}}
  - {state: present, args: {src: /srv/case/parts, dest: /srv/case/f, validate: grep one %s}}
  - {state: present, args: {src: /srv/case/parts, dest: /srv/case/f, validate: grep none %s}}
  - state: absent
    args: {src: /srv/case/parts, dest: /srv/case/f, attributes: +d, unsafe_writes: true, seuser: system_u, serole: object_r, setype: etc_t, selevel: s0}
except:
  - {at: 'result\.src$', want: STAGED, why: "Ansible names its temporary copy, which is gone by then"}
  - {at: '^(check\.(status|result\.validation)|law\.check-predicts)', case: validate, why: "Ansible writes a file and runs validate in check mode"}
  - {at: '^check\.result\.backup_file$', why: Ansible names a backup that it has not made}
