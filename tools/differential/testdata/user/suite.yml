action: ansible.builtin.user
functions: |
  ann() { useradd -m -u 1500 -G mail,ops -c Ann -s /bin/sh -p '$6$salt$old' "$@" ann; }
  key() { install -d -m 700 -o ann -g ann ~ann/.ssh; ssh-keygen -q -t ed25519 -N '' -C old -f ~ann/.ssh/id_ed25519; chown ann: ~ann/.ssh/*; }
setup: |
  apt-get -qq install --no-install-recommends libuser >/dev/null 2>&1
  groupadd -g 1600 ops; groupadd -g 1601 web; useradd -u 1400 -g users bob
  rm /etc/skel/.bash*; echo mine >/etc/skel/.profile
  mkdir /root/skel; echo other >/root/skel/file; ln -s file /root/skel/link
states:
  absent: ""
  namesake: groupadd -g 1700 ann
  home-waits: mkdir /home/ann; echo kept >/home/ann/file
  present: ann
  locked: ann; usermod -L -e 2031-01-01 -f 5 ann
  no-password: ann -p '!'
  homeless: ann; rm -r ~ann
  keyed: ann; key
  half-keyed: ann; key; rm ~ann/.ssh/id_ed25519
  unshadowed: ann; sed -i /^ann:/d /etc/shadow
  # It refuses as shadow 4.19 does, which Debian 12 does not have.
  strict-chpasswd: |
    ann
    printf '#!/bin/sh\necho "chpasswd: (line 1, user ann) invalid password hash" >&2; exit 1\n' | install /dev/stdin /usr/local/sbin/chpasswd
generate:
  - states: [absent, namesake, home-waits]
    chance: 0.2
    always: {name: [ann]}
    sometimes:
      uid: [1500]
      group: [ops, 1601]
      groups: ["web, 8", [ops, mail]]
      comment: ["Ann O'Nym, $(id)"]
      home: [/srv/ann]
      shell: [/bin/bash]
      password: [$6$salt$new]
      password_lock: [true]
      expires: [2000000000]
      system: [true]
      create_home: [false]
      umask: ["027"]
      password_expire_max: [90]
  - states: [present, locked]
    chance: 0.15
    always: {name: [ann]}
    sometimes:
      uid: [1501]
      group: [ops]
      groups: [web, "ops,8", ""]
      append: [true]
      comment: [""]
      home: [/srv/ann]
      move_home: [true]
      shell: [/bin/sh]
      password: [$6$salt$new, $6$salt$old, "!!"]
      password_lock: []
      update_password: [on_create]
      expires: [-1, 1924992001.5]
      password_expire_min: [2]
      password_expire_max: [-1]
      password_expire_warn: [7]
cases:
  - {state: absent, args: {user: ann, createhome: true, hidden: true, login_class: staff, authorization: a, profile: p, role: r}}
  - {state: absent, args: {name: ann, uid: 1400}}
  - {state: absent, args: {name: ann, uid: 1400, non_unique: true, skeleton: ~/skel}}
  - {state: absent, args: {name: ann, uid_min: 3000, uid_max: 3001, password: "", password_expire_account_disable: 3}}
  - {state: absent, args: {name: ann, home: /srv/far/away/ann}}
  - {state: absent, args: {name: ann, groups: gone}}
  - {state: absent, args: {name: ann, seuser: user_u}}
  - {state: absent, args: {name: ann, comment: $HOME}}
  - {state: absent, args: {name: ann}, keywords: {become: true, become_user: bob}}
  - {state: absent, args: {name: ann, state: absent}}
  - {state: absent, args: {name: "", state: absent}}
  - {state: absent, args: {name: ann, generate_ssh_key: true, ssh_key_type: ed25519}}
  - {state: absent, args: {name: ann, local: true, uid: 1500, groups: web, comment: Ann, shell: /bin/sh, expires: 2000000000}}
  - {state: present, args: {name: ann, local: true, groups: web, comment: Other, password_lock: true}}
  - {state: present, args: {name: ann, local: true, state: absent, remove: true}}
  - {state: present, args: {name: ann, state: absent}}
  - {state: present, args: {name: ann, state: absent, remove: true, force: true}}
  - {state: present, args: {name: ann, group: gone}}
  - {state: present, args: {name: ann, groups: web, append: true}}
  - {state: present, args: {name: ann, home: /srv/ann, move_home: true}}
  - {state: present, args: {name: ann, uid: 1400, non_unique: true}}
  - {state: present, args: {name: ann, password_lock: false}, keywords: {become: true, become_user: bob}}
  - {state: present, args: {name: ann, generate_ssh_key: true, ssh_key_type: ecdsa, ssh_key_bits: 384, ssh_key_file: keys/main, ssh_key_comment: a b, ssh_key_passphrase: open sesame}}
  - {state: locked, args: {name: ann, password_expire_account_disable: 5}}
  - {state: no-password, args: {name: ann, password_lock: false}}
  - {state: homeless, args: {name: ann, skeleton: /root/skel}}
  - {state: homeless, args: {name: ann, skeleton: /dev/null}}
  - {state: homeless, args: {name: ann, create_home: false, generate_ssh_key: true}}
  - {state: keyed, args: {name: ann, generate_ssh_key: true, ssh_key_type: ed25519}}
  - {state: keyed, args: {name: ann, generate_ssh_key: true, ssh_key_type: ed25519, force: true}}
  - {state: keyed, args: {name: ann, generate_ssh_key: true, ssh_key_type: ed25519, force: true, ssh_key_passphrase: open sesame}}
  - {state: half-keyed, args: {name: ann, generate_ssh_key: true, ssh_key_type: ed25519}}
  - {state: unshadowed, args: {name: ann, password_expire_max: 90}}
  - {state: strict-chpasswd, args: {name: ann, password: $6$salt$new, password_lock: true}}
  - {state: strict-chpasswd, args: {name: ann, password: "!!"}}
# Each of shadow's programs copies the files that it changes, so the copies depend on how many ran.
ignore: ['^files\./etc/\w+-$']
scrub:
  - {text: '(?m)^([-+]?\w+:[^:\n]*):2\d{4}:', with: '$1:TODAY:'}
  - {text: '(?s)KEY-----\n.*\n-----END', with: KEY-----END}
  - {text: '(?s)changes:\n-[\w+/]{60}.*', with: another key}
  - {text: '(AAAA|SHA256:)[\w+/=]{40,}', with: RANDOM}
except:
  - {at: '^check\.result\.(name|state|force|remove)$', want: ^$, why: In check mode Ansible leaves out keys that the real run has.}
  - {at: '^(again\.status|(run|again)\.files\./etc/shadow)$', case: '"expires":2000000000.*"system":true', why: Ansible gives a system account its end only in the second run.}
  - {at: '\.result\.ssh_public_key$', case: '^keyed .*force', want: ^null$, why: 'Ansible deletes the public key in check mode, and when it declines to replace a key.'}
  - {at: '^(again\.status|run\.(result\.comment|files\./etc/passwd))$', case: \$HOME, why: 'Ansible expands the comment, and then finds it changed on every run.'}
  - {at: \.status$, case: account_disable, got: ^ok$, why: Ansible changes on every run.}
  - {at: \.status$, case: 'password_lock.*"bob"', why: Ansible takes a password that it cannot read for an unlocked one.}
  - {at: ^run\.result\.stderr, case: /far/away/, why: 'Ansible makes the home itself, and then useradd complains that it exists.'}
  - {at: ^run\.files\./etc/passwd$, got: ^$, want: content=kept, why: 'usermod writes the file again, as it was.'}
  - {at: ^run\.files\./home/ann/link$, case: ^homeless, why: 'Ansible leaves the links of a skeleton to root, where useradd gives them to the user.'}
