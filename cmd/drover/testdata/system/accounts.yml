# Changes the machine: run it only inside tools/throwaway. Ansible passes it too,
# with --skip-tags drover.
- hosts: localhost
  gather_facts: false
  tasks:
    - name: Each change is foreseen in check mode, made, and then found made
      group: {name: crew, gid: 4100}
      <<: &thrice
        loop: [check, first, again]
        check_mode: "{{ item == 'check' }}"
        register: r
        failed_when: r is failed or r.changed != (item != 'again')
    - assert: {that: ["r.results[1].gid == 4100", "r.results[2].system == false"]}
    - {<<: *thrice, group: {name: crew, gid: 4101}}
    - {<<: *thrice, group: {name: twin, gid: 4101, non_unique: true}}
    - {<<: *thrice, group: {name: twin, state: absent}}
    - {<<: *thrice, group: {name: ranged, gid_min: 4200, gid_max: 4200}}
    - assert: {that: "r.results[1].gid == 4200"}

    - <<: *thrice
      user:
        name: ann
        uid: 4300
        group: crew
        groups: [users, "4200"]
        comment: Ann O'Nym $(id)
        home: /srv/people/ann
        shell: /bin/sh
        password: $6$salt$first
        expires: 2000000000
        password_expire_max: 90
        password_expire_min: 2
        generate_ssh_key: true
        ssh_key_type: ed25519
        ssh_key_comment: ann's key
    - vars: {made: "{{ r.results[1] }}", found: "{{ r.results[2] }}"}
      assert:
        that:
          - made.uid == 4300 and made.group == 4101 and made.create_home and not made.system
          - made.password == 'NOT_LOGGING_PASSWORD' and made.comment == "Ann O'Nym $(id)"
          - found.home == '/srv/people/ann' and found.groups == 'users,4200' and not found.append
          - found.ssh_key_file == '/srv/people/ann/.ssh/id_ed25519'
          - found.ssh_public_key == made.ssh_public_key and found.ssh_public_key.endswith(" ann's key")
          - found.ssh_fingerprint.startswith('256 SHA256:')
    - shell: getent shadow ann | cut -d":" -f2,4,5,8; id -Gn ann; cd ~ann; stat -c '%U:%G %a' .ssh .ssh/id_ed25519 .profile
      register: r
      failed_when: r.stdout_lines != ['$6$salt$first:2:90:23148', 'crew users ranged', 'ann:crew 700', 'ann:crew 600', 'ann:crew 644']

    - name: A tree gives its owner to what it brings, not to the directories on the way
      shell: mkdir -p /srv/overlay/people/new /srv/overlay/vacant /srv/vacant && touch /srv/overlay/people/new/file
    - copy: {src: /srv/overlay/, dest: /srv, owner: ann}
    - command: stat -c %U /srv /srv/people /srv/people/new /srv/people/new/file /srv/vacant
      register: r
      failed_when: r.stdout_lines != ['root', 'root', 'ann', 'ann', 'ann']
    - command: tar -cf /srv/overlay.tar -C /srv/overlay vacant
    - unarchive: {src: /srv/overlay.tar, dest: /srv, extra_opts: [--no-same-owner]}
    - {stat: {path: /srv/vacant}, register: r, failed_when: "r.stat.pw_name != 'ann'"}

    - {<<: *thrice, user: {name: ann, groups: mail, append: true}}
    - {user: {name: ann, groups: "{{ omit }}", append: true}, register: r, failed_when: r is failed or r.changed}
    - {<<: *thrice, user: {name: ann, groups: "mail,users"}}
    - {<<: *thrice, user: {name: ann, password_lock: true}}
    - {<<: *thrice, user: {name: ann, password: $6$salt$second, password_lock: true}}
    - {user: {name: ann, password: $6$salt$third, update_password: on_create}, register: r, failed_when: r is failed or r.changed}
    - {<<: *thrice, user: {name: ann, expires: -1}}
    - {<<: *thrice, user: {name: ann, home: /srv/ann, move_home: true, uid: 4301, comment: ""}}
    - shell: getent shadow ann | cut -d":" -f2,8; id -Gn ann; getent passwd ann; stat -c %u /srv/ann/.ssh/id_ed25519
      register: r
      failed_when: r.stdout_lines != ['!$6$salt$second:', 'crew mail users', 'ann:x:4301:4101::/srv/ann:/bin/sh', '4301']
    - {<<: *thrice, user: {name: ann, password_lock: false}}
    - {<<: *thrice, user: {name: ann, groups: "", hidden: "{{ omit }}", local: false}}
    - {<<: *thrice, user: {name: blank, password: "", create_home: false}}
    - {shell: "getent shadow blank | grep ^blank::"}
    - user: {name: ann, groups: nowhere}
      register: r
      failed_when: "'Group nowhere does not exist' not in r.msg"

    - name: A user whose name a group has, with a home made later and a key with a passphrase
      <<: *thrice
      user: {name: ranged, system: true, create_home: false}
    - {<<: *thrice, user: {name: ranged}}
    - {<<: *thrice, user: {name: ranged, generate_ssh_key: true, ssh_key_type: ed25519, ssh_key_file: keys/main, ssh_key_passphrase: open sesame}}
    - shell: id -gn ranged; cd ~ranged; stat -c '%U %a' . .profile keys; ssh-keygen -y -P 'open sesame' -f keys/main | cut -c-11
      register: r
      failed_when: r.stdout_lines != ['users', 'ranged 755', 'ranged 644', 'ranged 700', 'ssh-ed25519']

    - getent: {database: passwd, key: ann}
    - getent: {database: group}
    - getent: {database: shadow, key: nobody-at-all, fail_key: false}
    - getent: {database: services, key: ssh}
    - assert:
        that:
          - "ansible_facts.getent_passwd == {'ann': ['x', '4301', '4101', '', '/srv/ann', '/bin/sh']}"
          - ansible_facts.getent_group.crew == ['x', '4101', '']
          - "ansible_facts.getent_shadow == {'nobody-at-all': none}"
          - ansible_facts.getent_services.ssh == ['22/tcp']
    - {getent: {database: passwd, key: nobody-at-all}, register: r, failed_when: "'could not be found' not in r.msg"}

    - file: {path: /srv/ann/.ssh, state: absent}
    - {<<: *thrice, authorized_key: {user: ann, key: "ssh-ed25519 AAAAone first\n# a note\nssh-rsa AAAAtwo"}}
    - {<<: *thrice, ansible.posix.authorized_key: {user: ann, key: ssh-ed25519 AAAAone, key_options: 'no-pty,command="echo a, b"', comment: new one}}
    - authorized_key: {user: ann, key: 'command="echo a, b",no-pty ssh-ed25519 AAAAone new one'}
      register: r
      failed_when: r is failed or r.changed or r.keyfile != '/srv/ann/.ssh/authorized_keys'
    - shell: cd ~ann; stat -c '%U:%G %a' .ssh .ssh/authorized_keys; cat .ssh/authorized_keys
      register: r
      failed_when: >
        r.stdout_lines != ['ann:crew 700', 'ann:crew 600', 'ssh-rsa AAAAtwo ', 'no-pty,command="echo a, b" ssh-ed25519 AAAAone new one']
    - {<<: *thrice, authorized_key: {user: ann, key: ssh-ed25519 AAAAone, state: absent}}
    - copy: {dest: /srv/keys, content: "ssh-rsa AAAAthree c\n"}
    - lineinfile: {path: /srv/ann/.ssh/authorized_keys, line: "# by hand"}
    - {<<: *thrice, authorized_key: {user: ann, key: "file:///srv/keys", exclusive: true}}
    - {command: cat /srv/ann/.ssh/authorized_keys, register: r, failed_when: "r.stdout != 'ssh-rsa AAAAthree c'"}
    - {<<: *thrice, authorized_key: {user: ann, key: ssh-rsa AAAAthree}}
    - {authorized_key: {user: ann, key: rubbish}, register: r, failed_when: "'invalid key specified' not in r.msg"}

    - name: Keys come from a server
      when: keys_url is defined
      block:
        - {<<: *thrice, authorized_key: {user: ann, key: "{{ keys_url }}/ann.keys"}}
        - {command: grep AAAAfetched /srv/ann/.ssh/authorized_keys}
        - {authorized_key: {user: ann, key: "{{ keys_url }}/none"}, register: r, failed_when: "'Error getting key' not in r.msg"}

    - name: A password cannot smuggle in a line for another user
      tags: drover
      user: {name: ann, password: "$6$a$b\nroot:$6$a$b"}
      register: r
      failed_when: "'neither a colon nor a line break' not in r.msg"

    - name: A link in a home hands over nothing that its user could not read
      tags: drover
      block:
        - file: {path: /srv/ann/.ssh/authorized_keys, src: /etc/shadow, state: link, force: true, follow: false}
        - {authorized_key: {user: ann, key: ssh-rsa AAAAfour}, register: r, failed_when: "'may not read' not in r.msg"}
        - file: {path: /srv/ann/.ssh/authorized_keys, src: /srv/keys, state: link, force: true, follow: false}
        - authorized_key: {user: ann, key: ssh-rsa AAAAfour}
        - shell: stat -c '%U %a %F' /srv/ann/.ssh/authorized_keys /srv/keys
          register: r
          failed_when: r.stdout_lines != ['ann 600 regular file', 'root 644 regular file']

    - name: Without shadow's programs, the files are edited
      tags: drover
      block:
        - command: mv /usr/sbin/useradd /usr/sbin/useradd.away
        - {<<: *thrice, user: {name: ann, shell: /bin/false, comment: edited, password_expire_warn: 3, password_expire_max: -1}}
        - {<<: *thrice, group: {name: ranged, gid: 4201}}
        - shell: getent passwd ann; getent shadow ann | cut -d":" -f2,5,6; getent group ranged
          register: r
          failed_when: r.stdout_lines != ['ann:x:4301:4101:edited:/srv/ann:/bin/false', '$6$salt$second::3', 'ranged:x:4201:']
        - command: mv /usr/sbin/useradd.away /usr/sbin/useradd

    - {<<: *thrice, user: {name: ann, state: absent, remove: true}}
    - {stat: {path: /srv/ann}, register: r, failed_when: r.stat.exists}

- name: A program that changes hands does not run as its new owner
  hosts: localhost
  gather_facts: false
  tasks:
    - shell: |
        set -e; mkdir -p /srv/setid/out; cd /srv/setid; touch given meant packed; chown daemon: *; chmod 6755 given meant packed
        touch -d 2020-01-01 packed; tar -cf ../setid.tar packed
    - file: {path: /srv/setid/given, owner: root, mode: g+w}
    - file: {path: /srv/setid/meant, owner: root, mode: u+s}
    - {unarchive: {src: /srv/setid.tar, dest: /srv/setid/out, remote_src: true, owner: root}, loop: [1, 2], register: unpacked}
    - {command: stat -c %a given meant out/packed, args: {chdir: /srv/setid}, register: modes}
    - assert: {that: ["modes.stdout_lines == ['775', '4755', '755']", "unpacked.results[1] is not changed"]}
