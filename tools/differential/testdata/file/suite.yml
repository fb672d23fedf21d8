action: ansible.builtin.file
userlands: true
functions: |
  text() { for f; do echo text >"$f"; touch -d 2019-05-05 "$f"; done; }
  tree() {
    mkdir -p f/sub/deep out/dir; text f/a f/sub/b f/sub/deep/c out/file out/dir/inner
    chmod 755 f/a; chmod 4750 f/sub/b; ln f/a f/twin
    ln -s ../out/file f/to-file; ln -s ../out/dir f/to-dir
  }
# The probe sees neither access times nor the times of folders and links, nor flags.
observe: |
  find . -newerat 2035-01-01 -printf 'accessed %p %AF\n' | sort
  find . ! -type f -newermt 2035-01-01 -printf 'modified %p %TF\n' | sort
  find . ! -type l -exec lsattr -d {} + 2>/dev/null | sed -n 's/^[^ ]*d[^ ]* /no dump /p' | sort
states:
  absent: text src
  present: text src f
  other-owner: text src f; chown nobody:nogroup f; chmod 6755 f
  link: text src real; ln -s real f
  link-to-src: text src; ln -s /srv/case/src f
  link-to-folder: text src; mkdir real; text real/kept; ln -s real f
  link-to-device: text src; ln -s /dev/full f
  dangling-link: text src; ln -s nowhere f
  hard-link: text src f; ln f twin
  linked: text src; ln src f
  empty-folder: text src; mkdir f
  acl: text src f; setfacl -m u:nobody:rw f
  inheriting: mkdir f; chgrp daemon f; chmod 2775 f; setfacl -dm u:nobody:rwx f
  tree: tree; ln -s nowhere f/dangling
  sound-tree: tree
  own-tree: tree; chown -hR nobody f out; chmod 0 f/sub/deep f/sub
generate:
  - states: [absent, present, other-owner, link, link-to-folder, dangling-link, hard-link, empty-folder, acl]
    per_state: 2
    chance: 0.45
    always:
      path: [/srv/case/f]
      state: [file, touch, directory, absent]
    sometimes:
      mode: ["0600", "u+x,o-r", a=rX]
      owner: [daemon, "4321"]
      group: [daemon]
      follow: []
      modification_time: ["204001020304.05", preserve]
      access_time: ["204101020304.05"]
  - states: [absent, present, link, link-to-folder, dangling-link, hard-link, empty-folder, tree]
    chance: 0.5
    always:
      dest: [/srv/case/f]
      state: [link]
      src: [src, /srv/case/src, missing]
    sometimes: {force: [true], follow: [false], owner: [daemon], mode: ["0600"]}
  - states: [absent, present, link, link-to-src, hard-link, linked, empty-folder, link-to-folder]
    chance: 0.5
    always:
      dest: [/srv/case/f]
      state: [hard]
      src: [/srv/case/src]
    sometimes: {force: [true]}
  - states: [inheriting]
    always:
      path: [/srv/case/f/new/deeper]
      state: [directory]
    sometimes: {mode: ["0750", o-rx, "2770", "u=rwx,g=rx,o="], owner: [daemon], attributes: [+d]}
    chance: 0.01
cases:
  - {state: link, args: {path: /srv/case/f, mode: "0600", owner: daemon}}
  - {state: link, args: {path: /srv/case/f, owner: daemon, follow: false}}
  - {state: link, args: {path: /srv/case/f, state: touch, follow: false, modification_time: "204001020304.05", access_time: preserve}}
  - {state: link-to-device, args: {path: /srv/case/f, state: link, src: /dev/full, mode: "0600", follow: false}}
  - {state: link-to-device, args: {path: /srv/case/f, state: absent}}
  - {state: dangling-link, args: {path: /srv/case/f, state: touch}}
  - {state: dangling-link, args: {path: /srv/case/f, owner: daemon}}
  - {state: dangling-link, args: {path: /srv/case/f, state: directory, mode: "0700"}}
  - {state: hard-link, args: {path: /srv/case/f, mode: "0600"}}
  - {state: link-to-folder, args: {path: /srv/case/f/, state: directory, mode: "0700"}}
  - {state: link-to-folder, args: {path: /srv/case/f/, state: absent}}
  - {state: link-to-folder, args: {path: /srv/case/f, src: /srv/case/src}}
  - {state: absent, args: {path: /srv/case/a/../b/./c/, state: directory, mode: "0711"}}
  - {state: absent, args: {path: /srv/case/f, state: touch, owner: no-such-user}}
  - {state: present, args: {path: /srv/case/f, owner: no-such-user}}
  - {state: present, args: {path: /srv/case/f/below, state: absent}}
  - {state: present, args: {path: /srv/case/f, mode: "0100600"}}
  - {state: present, args: {path: /srv/case/f, mode: "u+x,"}}
  - {state: present, args: {path: /srv/case/f, mode: au+x}}
  - {state: present, args: {path: /srv/case/f, mode: "=u,+X,a-o"}}
  - {state: present, args: {path: /srv/case/f, mode: ""}}
  - {state: present, args: {path: /srv/case/f, attributes: +d}}
  - {state: present, args: {path: /srv/case/f, seuser: system_u, serole: object_r, setype: etc_t, selevel: s0, unsafe_writes: true}}
  - state: present
    args: {path: /srv/case/f, modification_time: "Mon  2 Jan 2040 03:04 PM +0000", modification_time_format: "%a %d %b %Y %I:%M %p %z",
      access_time: 2041/45, access_time_format: "%Y/%j"}
  - {state: inheriting, args: {path: /srv/case/f/new, state: touch}}
  - {state: inheriting, args: {path: /srv/case/f/new, state: touch, mode: u+x}}
  - {state: tree, args: {path: /srv/case/f, recurse: true, owner: daemon, group: daemon}}
  - {state: tree, args: {path: /srv/case/f, recurse: true, owner: daemon, follow: false}}
  - {state: tree, args: {path: /srv/case/f, recurse: true, mode: "u=rwX,g=rX,o="}}
  - {state: tree, args: {path: /srv/case/f, recurse: true, mode: "4755", owner: daemon, follow: false}}
  - {state: sound-tree, args: {path: /srv/case/f, recurse: true, modification_time: "204001020304.05"}}
  - {state: sound-tree, args: {path: /srv/case/f/sub, recurse: true, attributes: +d, modification_time: now}}
  - {state: link-to-folder, args: {path: /srv/case/f, state: directory, recurse: true, mode: go-r}}
  - {state: own-tree, args: {path: /srv/case/f, recurse: true, mode: "u+rwX,o-r"}, keywords: &nobody {become: true, become_user: nobody}}
  - {state: own-tree, args: {path: /srv/case/f/a, owner: root}, keywords: *nobody}
  - {state: own-tree, args: {path: /srv/case/f/new, state: touch, mode: "0400"}, keywords: *nobody}
  - {state: own-tree, args: {path: /srv/case/f/sub/b, state: absent}, keywords: *nobody}
  - {state: tree, args: {path: /srv/case/f, state: absent}, keywords: &diff {diff: true}}
  - {state: present, args: {path: /srv/case/f, mode: "0600", owner: daemon}, keywords: *diff}
  - {state: absent, args: {path: /srv/case/f, state: directory, mode: "0700"}, keywords: *diff}
  - {state: link, args: {path: /srv/case/f, state: link, src: src}, keywords: *diff}
unordered: ['path_content\.']
except:
  - {at: '^(run|again)\.', case: '^link-to-folder .*f/","state":"absent', why: Ansible empties the directory behind the link and then fails}
  - {at: 'status$', case: '^own-tree .*"absent"', why: Ansible takes a path that it may not look at for one that is gone}
  - {at: '^(check\.status|law\.check-predicts)$', case: no-such-user, why: an earlier task of a real run may add the user}
  - {at: '^run\.files', case: '^dangling-link .*"touch"', got: '^$', why: Ansible changes the link before it fails on the times}
  - {at: 'diff\.after\.owner$', why: the diff names the new owner as the task does}
  - {at: 'path_content\.', why: a link to a directory is removed as a file is}
  - {at: '^(check|run|again)\.(files|result\.(mode|gid|group)$)', case: ^inheriting, userland: uutils, why: "the mkdir and mktemp of uutils 0.0.17 reset a new directory's mode"}
