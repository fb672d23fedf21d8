action: ansible.builtin.template
userlands: true
states:
  absent: ""
  present: echo old >f
  other-owner: echo old >f; chown nobody:nogroup f; chmod 640 f
  link: echo old >real; ln -s real f
  link-to-device: ln -s /dev/full f
  dangling-link: ln -s nowhere f
  folder: mkdir f
  acl: echo old >f; setfacl -m u:nobody:r f
generate:
  - states: [absent, present, other-owner, link, dangling-link, folder, acl]
    always: {src: [loop.j2], dest: [/srv/case/f]}
    sometimes:
      trim_blocks: [false]
      lstrip_blocks: [true]
      newline_sequence: ['\r\n']
      output_encoding: [latin-1, utf-16]
      mode: [preserve]
      owner: [daemon]
      group: [daemon]
      follow: [true]
      force: [false]
      backup: [true]
cases:
  - state: link-to-device
    args: {src: marks.j2, dest: /srv/case/f, block_start_string: "<%", block_end_string: "%>", variable_start_string: "[[", variable_end_string: "]]",
      comment_start_string: "<#", comment_end_string: "#>"}
  - {state: absent, args: {src: none.j2, dest: /srv/case/f/, directory_mode: "0700", output_encoding: ""}}
  - {state: absent, args: {src: header.j2, dest: /srv/case/f, validate: grep -q x %s, attributes: +d, unsafe_writes: true}}
  - {state: absent, args: {src: saved.j2, dest: /srv/case/f, seuser: system_u, serole: object_r, setype: etc_t, selevel: s0}}
  - {state: absent, args: {src: header.j2, dest: /srv/case/f, remote_src: false, decrypt: true, local_follow: true}}
  - {state: absent, args: {src: header.j2, dest: /srv/case/f, checksum: wrong}}
except:
  - {at: 'result\.src$', want: STAGED, why: "Ansible names its temporary copy, which is gone by then"}
