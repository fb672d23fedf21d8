action: ansible.builtin.tempfile
userlands: true
states:
  absent: ""
  folder: mkdir f; chmod 1777 f
  link: mkdir real; ln -s real f
  inheriting: mkdir f; chgrp daemon f; chmod 2775 f; setfacl -dm u:nobody:rwx f
generate:
  - chance: 0.5
    always: {path: [/srv/case/f], state: []}
    sometimes: {suffix: [.a b]}
cases:
  - {state: inheriting, args: {path: /srv/case/f}}
  - {state: inheriting, args: {path: /srv/case/f, state: directory}}
  - {state: folder, args: {path: /srv/case/f/../f/., prefix: "-XXX ansible."}}
  - {state: folder, args: {prefix: /srv/case/f/ansible.}}
  - {state: folder, args: {}, keywords: {environment: {TMPDIR: /srv/case/missing, TEMP: /srv/case/f}}}
  - {state: folder, args: {path: /srv/case/f}, keywords: {become: true, become_user: nobody}}
scrub: [{text: 'ansible\.[a-z0-9_]{8}', with: ansible.NAME}]
except:
  - {at: '^check\.result\.msg$', why: drover words the reason for a skip itself}
  - {at: '^(check|run|again)\.(files|result\.(mode|gid|group)$)', case: ^inheriting, userland: uutils, why: "the mkdir and mktemp of uutils 0.0.17 reset a new directory's mode"}
