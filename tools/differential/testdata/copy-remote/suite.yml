action: ansible.builtin.copy
userlands: true
functions: |
  old() { for f; do echo older >"$f"; touch -d 2019-05-05 "$f"; done; }
setup: |
  echo new >src; chmod 750 src; chown bin:bin src
  echo new >with-acl; chmod 600 with-acl; setfacl -m u:daemon:r with-acl
  mkdir -p tree/sub/deep tree/empty tree/.git links/sub
  for f in tree/a tree/sub/b tree/sub/deep/c tree/.git/config links/sub/x; do echo $f >$f; done
  chmod 700 tree/sub/deep; chmod 750 tree tree/a; chmod 600 tree/sub/deep/c
  ln -s sub/x links/to-file; ln -s sub links/to-dir
  find . -mindepth 1 -exec touch -h -d 2020-02-02 {} +
observe: find f -type d ! -newermt 2021-01-01 -printf 'dated %p %TF\n' 2>/dev/null | sort
states:
  absent: ""
  present: old f
  same: echo new >f
  other-owner: old f; chown nobody:nogroup f; chmod 600 f
  link: old real; ln -s real f
  dangling-link: ln -s nowhere f
  hard-link: old f; ln f twin
  folder: mkdir f
  acl: old f; setfacl -m u:nobody:rw f
  inheriting: mkdir f; chgrp daemon f; chmod 2775 f; setfacl -dm u:nobody:rwx f
  partial: mkdir -p f/sub; old f/a real; chown nobody f/a; ln -s ../../real f/sub/b
  foreign: mkdir f; old f/extra
  clashing: mkdir -p f/a; old f/sub
  own-folder: mkdir f; chown nobody f; chmod -R a+rX src tree
generate:
  - states: [absent, present, same, other-owner, link, dangling-link, hard-link, folder, acl, inheriting]
    always: {src: [/srv/case/src], dest: [/srv/case/f], remote_src: [true]}
    sometimes: {mode: ["0600", g+w, preserve], owner: [daemon], follow: [true], force: [false], backup: [true]}
  - states: [absent, folder, partial, inheriting]
    per_state: 2
    chance: 0.3
    always: {src: [/srv/case/tree, /srv/case/tree/], dest: [/srv/case/f, /srv/case/f/], remote_src: [true]}
    sometimes: {mode: ["0711"], directory_mode: ["0710"], owner: [daemon]}
cases:
  - {state: absent, args: {src: /srv/case/with-acl, dest: /srv/case/f, remote_src: true}}
  - {state: present, args: {src: /srv/case/with-acl, dest: /srv/case/f, remote_src: true}}
  - {state: other-owner, args: {src: /srv/case/src, dest: /srv/case/f, remote_src: true}}
  - {state: link, args: {src: /srv/case/src, dest: /srv/case/f, remote_src: true}}
  - {state: present, args: {src: /srv/case/src, dest: /srv/case/f, remote_src: true, force: false}}
  - {state: absent, args: {src: /srv/case/src, dest: /srv/case/f/g/, remote_src: true, directory_mode: "0750"}}
  - {state: absent, args: {src: /srv/case/links/to-file, dest: /srv/case/f, remote_src: true}}
  - {state: absent, args: {src: /srv/case/tree/, dest: /srv/case/f/g, remote_src: true, owner: daemon}}
  - {state: absent, args: {src: /srv/case/links/, dest: /srv/case/f, remote_src: true, owner: daemon}}
  - {state: absent, args: {src: /srv/case/links/, dest: /srv/case/f, remote_src: true, local_follow: true}}
  - {state: folder, args: {src: /srv/case/links/, dest: /srv/case/f, remote_src: true, local_follow: false}}
  - {state: folder, args: {src: /srv/case/tree/., dest: /srv/case/f, remote_src: true}}
  - {state: folder, args: {src: /srv/case/tree/, dest: /srv/case/f, remote_src: true, force: false}}
  - {state: partial, args: {src: /srv/case/tree/, dest: /srv/case/f, remote_src: true, backup: true, validate: "false %s"}}
  - {state: foreign, args: {src: /srv/case/tree/, dest: /srv/case/f, remote_src: true, owner: daemon}}
  - {state: clashing, args: {src: /srv/case/tree/, dest: /srv/case/f, remote_src: true}}
  - {state: own-folder, args: {src: /srv/case/src, dest: /srv/case/f, remote_src: true}, keywords: &nobody {become: true, become_user: nobody}}
  - {state: own-folder, args: {src: /srv/case/tree, dest: /srv/case/f, remote_src: true}, keywords: *nobody}
except:
  - {at: '^run\.files\./srv/case/f/(extra|sub/b)$', got: '^$', case: owner, why: Ansible gives away what is no part of the copy}
  - {at: '^(check|run|again)\.(files|result\.(mode|gid|group)$)', case: ^inheriting, userland: uutils, why: "the mkdir and mktemp of uutils 0.0.17 reset a new directory's mode"}
