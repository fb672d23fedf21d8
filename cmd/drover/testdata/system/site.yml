# What the differential suites cannot ask Ansible. It changes the machine, so run it
# only inside tools/booted.
- hosts: all
  gather_facts: false
  tasks:
    - user: {name: ann, uid: 1500, home: /srv/people/ann, password: $6$salt$first, password_expire_max: 90}
    - group: {name: crew, gid: 4100}

    - name: A key opens with its passphrase
      user: {name: ann, generate_ssh_key: true, ssh_key_type: ed25519, ssh_key_passphrase: open sesame}
      register: made
    - command: ssh-keygen -y -P {{ 'open sesame' | quote }} -f {{ made.ssh_key_file }}
      register: r
      failed_when: r.stdout != made.ssh_public_key

    - name: A password cannot smuggle in a line for another user
      user: {name: ann, password: "$6$a$b\nroot:$6$a$b"}
      register: r
      failed_when: "'neither a colon nor a line break' not in r.msg | default('')"

    - name: A pipe in place of the keys holds nothing up
      command: mkfifo /srv/people/ann/.ssh/authorized_keys
    - {authorized_key: {user: ann, key: ssh-rsa AAAA}, register: r, failed_when: "'not a regular file' not in r.msg | default('')"}

    - name: Writers of one crontab lose none of each other's jobs
      cron: {name: "job {{ item }}", job: /bin/true, user: games}
      loop: "{{ range(8) }}"
      loop_control: {parallel: 8}
    - {shell: crontab -u games -l | grep -c Ansible, register: r, failed_when: "r.stdout != '8'"}

    - name: Secret options reach mount, but not its command line
      copy: {dest: /usr/local/bin/mount, mode: "0755", content: "#!/bin/sh\necho \"$*\" >>/run/mount.log; exec /usr/bin/mount \"$@\"\n"}
    - mount: {path: /srv/m, src: tmpfs, fstype: tmpfs, opts: "size={{ item.value }}", opts_no_log: true, state: "{{ item.key }}"}
      with_dict: {ephemeral: 7m, present: 8m, remounted: 9m}
    - {shell: "[ $(findmnt -no SIZE /srv/m) = 9M ] && grep -q remount /run/mount.log && ! grep size /run/mount.log && ! ls /dev/shm/*"}

    - name: A tree gives its owner to what it brings, not to the directories on the way
      shell: mkdir -p /srv/overlay/people/new /srv/overlay/vacant && touch /srv/overlay/people/new/file
      delegate_to: localhost
    - command: mkdir /srv/vacant
    - copy: {src: /srv/overlay/, dest: /srv, owner: ann}
    - command: stat -c %U /srv /srv/people /srv/people/new /srv/people/new/file /srv/vacant
      register: r
      failed_when: r.stdout_lines != ['root', 'root', 'ann', 'ann', 'ann']
    - {command: tar -cf /srv/overlay.tar -C /srv/overlay vacant, delegate_to: localhost}
    - unarchive: {src: /srv/overlay.tar, dest: /srv, extra_opts: [--no-same-owner]}
    - {stat: {path: /srv/vacant}, register: r, failed_when: "r.stat.pw_name != 'ann'"}

    - name: Without shadow's programs, the files are edited
      command: rm /usr/sbin/useradd
    - user: {name: ann, shell: /bin/false, comment: edited, password_expire_warn: 3, password_expire_max: -1}
      <<: &thrice
        loop: [check, first, again]
        check_mode: "{{ item == 'check' }}"
        register: r
        failed_when: r is failed or r.changed != (item != 'again')
    - {<<: *thrice, group: {name: crew, gid: 4201}}
    - {group: {name: crew, gid: 0}, register: r, failed_when: "'already exists with root' not in r.msg | default('')"}
    - {user: {name: ann, uid: 0}, register: r, failed_when: "'already exists with root' not in r.msg | default('')"}
    - shell: getent passwd ann; getent shadow ann | cut -d":" -f5,6; getent group crew
      register: r
      failed_when: r.stdout_lines != ['ann:x:1500:1500:edited:/srv/people/ann:/bin/false', ':3', 'crew:x:4201:']

- name: A program that changes hands does not run as its new owner
  hosts: all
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
