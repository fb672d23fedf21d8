action: ansible.builtin.copy
userlands: true
functions: |
  old() { for f; do echo old >"$f"; touch -d 2019-05-05 "$f"; done; }
before:
  # Git keeps no empty folder, and the suite's copy no link.
  - raw: cd /run/suite/files && mkdir -p empty odd/sub/empty && echo x >odd/sub/x && echo y >odd/y && ln -sfn sub/x odd/to-file && ln -sfn sub odd/to-dir && ln -sfn nowhere odd/dangling
    delegate_to: localhost
states:
  absent: ""
  present: old f
  same: echo new >f; chmod 640 f
  other-owner: old f; chown nobody:nogroup f; chmod 2750 f
  link: old real; chmod 600 real; ln -s real f
  link-to-same: echo new >real; ln -s real f
  link-to-folder: mkdir real; ln -s real f
  link-to-device: ln -s /dev/full f
  dangling-link: ln -s nowhere f
  hard-link: old f; ln f twin
  folder: mkdir f
  acl: old f; setfacl -m u:nobody:rw f
  inheriting: mkdir f; chgrp daemon f; chmod 2775 f; setfacl -dm u:nobody:rwx f
  own-folder: mkdir f; old f/new.txt; chown nobody f
  own-file: old f; chown nobody f
  partial: mkdir -p f/sub/empty; old f/a f/extra f/y real; ln -s ../../real f/sub/b; ln -s sub/x f/to-file; chmod 700 f/sub f/sub/empty
generate:
  - states: [absent, present, same, other-owner, link, link-to-same, link-to-folder, dangling-link, hard-link, folder, acl]
    per_state: 2
    chance: 0.3
    always: {src: [new.txt], dest: [/srv/case/f]}
    sometimes:
      mode: ["0600", u+x, preserve]
      owner: [daemon]
      group: [daemon]
      follow: [true]
      force: [false]
      backup: [true]
      validate: [grep -q new %s]
  - states: [absent, partial, inheriting]
    chance: 0.4
    per_state: 2
    always: {src: [tree, tree/, odd/, one/], dest: [/srv/case/f, /srv/case/f/]}
    sometimes:
      mode: ["0600", preserve]
      directory_mode: ["0750", o-rx]
      owner: [daemon]
      local_follow: [false]
cases:
  - {state: link-to-device, args: {content: "new\n", dest: /srv/case/f, mode: "0600"}}
  - {state: dangling-link, args: {content: "new\n", dest: /srv/case/f, follow: true, force: false}}
  - {state: link, args: {content: "new\n", dest: /srv/case/f, follow: true, backup: true}}
  - {state: link-to-same, args: {content: "new\n", dest: /srv/case/f, follow: true, mode: "0600"}}
  - {state: absent, args: {content: {a: [1, true, é]}, dest: /srv/case/f}}
  - {state: absent, args: {content: "", dest: /srv/case/f, mode: preserve}}
  - {state: absent, args: {content: 12.50, dest: /srv/case/f, attributes: +d, decrypt: false, seuser: system_u, serole: object_r, setype: etc_t, selevel: s0}}
  - {state: folder, args: {content: x, dest: /srv/case/f}}
  - {state: absent, args: {src: new.txt, dest: /srv/case/f/g}}
  - {state: absent, args: {src: new.txt, dest: /srv/case/f/g/, owner: daemon, directory_mode: "0750"}}
  - {state: same, args: {src: new.txt, dest: /srv/case/f, checksum: wrong}}
  - {state: present, args: {src: new.txt, dest: /srv/case/f, checksum: wrong}}
  - {state: present, args: {src: new.txt, dest: /srv/case/f, validate: "sh -c 'echo out; echo err >&2; exit 3' %s"}}
  - {state: inheriting, args: {src: new.txt, dest: /srv/case/f}}
  - {state: inheriting, args: {src: new.txt, dest: /srv/case/f/new/, directory_mode: o-rx, mode: "0640"}}
  - {state: absent, args: {src: tree/., dest: /srv/case/f}}
  - {state: absent, args: {src: empty, dest: /srv/case/f}}
  - {state: partial, args: {src: odd/, dest: /srv/case/f, owner: daemon, local_follow: false, directory_mode: "0751"}}
  - {state: partial, args: {src: tree/, dest: /srv/case/f, follow: true, backup: true}}
  - {state: partial, args: {src: tree/, dest: /srv/case/f, force: false}}
  - {state: own-folder, args: {src: new.txt, dest: /srv/case/f/}, keywords: &nobody {become: true, become_user: nobody}}
  - {state: own-folder, args: {src: tree, dest: /srv/case/f, mode: "0400"}, keywords: *nobody}
  - {state: own-file, args: {src: new.txt, dest: /srv/case/f}, keywords: *nobody}
  - {state: own-file, args: {src: new.txt, dest: /srv/case/f, unsafe_writes: true}, keywords: *nobody}
  - {state: own-file, args: {src: new.txt, dest: /srv/case/f}, keywords: &unsafe {become: true, become_user: nobody, environment: {ANSIBLE_UNSAFE_WRITES: "1"}}}
  - {state: own-file, args: {src: new.txt, dest: /srv/case/f, unsafe_writes: false}, keywords: *unsafe}
  - {state: present, args: {content: "new\n", dest: /srv/case/f}, keywords: &diff {diff: true}}
  - {state: absent, args: {src: new.txt, dest: /srv/case/f}, keywords: *diff}
  - {state: same, args: {src: new.txt, dest: /srv/case/f, mode: "0600"}, keywords: *diff}
on_failure: ['^result\.(exit_status|stdout|stderr|expected_checksum)$']
except:
  - {at: 'result\.src$', want: 'STAGED|/ansible-tmp-', why: "Ansible names its temporary copy, which is gone by then"}
  - {at: '^run\.files', case: ^inheriting, got: posix_acl_access, why: "a file that Ansible moves in from its temporary folder misses the default ACL"}
  - {at: '^(run|again)\.(files|result\.mode)', case: ^own-folder, want: '0654', why: "Ansible leaves the mask of the ACL by which it shared its temporary copy"}
  - {at: '^again\.result\.(md5sum|path)$', case: ^link-to-folder, why: Ansible sends the same file again through a link to a directory}
  - {at: '^run\.files\..*BACKUP~$', case: ^other-owner, got: '2750', why: "a backup keeps the whole mode, of which Ansible's chown drops the set-id bits"}
  - {at: '^(check|run|again)\.(files|result\.(mode|gid|group)$)', case: ^inheriting, userland: uutils, why: "the mkdir and mktemp of uutils 0.0.17 reset a new directory's mode"}
  - {at: 'BACKUP~$', case: '^(link|partial) ', userland: uutils, why: "the touch of uutils 0.0.17 takes a link's own time"}
