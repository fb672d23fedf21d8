action: ansible.builtin.slurp
userlands: true
states:
  absent: ""
  binary: printf 'a\0\xff\r\n\n' >f
  empty: ": >f"
  link: echo text >real; ln -s real f
  link-to-device: ln -s /dev/null f
  dangling-link: ln -s nowhere f
  folder: mkdir f
  private: echo text >f; chmod 600 f
generate:
  - always: {src: [/srv/case/f]}
cases:
  - {state: private, args: {path: /srv/case/./f}, keywords: {become: true, become_user: nobody}}
newer: [armor]
