# What the random playbooks leave out. Every step must be certain, unless its name says otherwise.
# A task that is repeated must be planned only once.
- hosts: all
  gather_facts: false
  tasks:
    - { name: Group, group: { name: s0staff } }
    - { name: User, user: { name: s0ann, group: s0staff, groups: adm, home: /home/s0homes/ann }, register: ann }
    - { name: Folder, file: { path: "{{ root }}/ann", state: directory, owner: s0ann, group: s0staff } }
    - { name: Key, authorized_key: { user: s0ann, key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOne one } }
    - { name: Shell, user: { name: s0ann, shell: /bin/bash, generate_ssh_key: true, ssh_key_type: ed25519 } }
    - { name: Profile, lineinfile: { path: ~s0ann/.profile, line: umask 027 } }
    - { name: Skeleton, copy: { dest: /etc/skel/.s0, content: "planned\n", mode: "0640" } }
    - { name: System user, user: { name: s0bob, system: true }, register: bob }
    - { name: Its copy, slurp: { src: /home/s0bob/.s0 }, register: copied }
    - { name: Moved home, user: { name: s0bob, home: /home/s0moved, move_home: true } }
    - { name: Last id of a range, user: { name: s0last, uid: 5002 } }
    - { name: Id in a gap, user: { name: s0gap, uid_min: 5000, uid_max: 5002 }, register: gap }
    - { name: Group in a range, group: { name: s0range, gid_min: 5000, gid_max: 5009 }, register: ranged }
    - { name: Removed group, group: { name: floppy, state: absent } }
    - { name: Removed again, group: { name: floppy, state: absent } }

    - { name: Backup through a link, lineinfile: { path: "{{ root }}/link", line: beta, backup: true } }
    - { name: Link over a folder, file: { path: "{{ root }}/empty", src: real, state: link, force: true } }
    - { name: Label, copy: { dest: "{{ root }}/labelled", content: "x\n", setype: etc_t } }
    - { name: Date, file: { path: "{{ root }}/real", modification_time: "202001020304.05" } }

    - { name: Parameter, sysctl: { name: net.ipv4.ip_default_ttl, value: "70", sysctl_set: true } }
    - { name: Parameter again, sysctl: { name: net.ipv4.ip_default_ttl, value: "70", sysctl_set: true } }
    - { name: Name, hostname: { name: planned } }
    - { name: Zone, timezone: { name: Europe/Oslo } }
    - { name: Hold, dpkg_selections: { name: less, selection: hold } }
    - { name: Answer, debconf: { name: s0, question: s0/one, vtype: string, value: "1" } }
    - { name: Another answer, debconf: { name: s0, question: s0/two, vtype: string, value: "2" } }

    - { name: Script, service: { name: s0old, use: sysvinit, state: started, enabled: true } }
    - { name: Script again, service: { name: s0old, use: sysvinit, enabled: true } }
    - { name: Script restarted, service: { name: s0old, use: sysvinit, state: restarted } }
    - { name: Stop, service: { name: cron, state: stopped, enabled: false } }
    - { name: Start, systemd_service: { name: cron.service, state: started, enabled: true } }
    - { name: Stop by an alias, systemd_service: { name: s0other, state: stopped } }
    - { name: Stop by its name, systemd_service: { name: s0job, state: stopped } }
    - name: Units
      copy:
        dest: /etc/systemd/system/{{ item.name }}.service
        content: "[Unit]\n{{ item.needs }}\n[Service]\nExecStart=/bin/sleep 1d\n[Install]\nWantedBy=multi-user.target\n"
      loop: [{ name: s0db, needs: "" }, { name: s0web, needs: Requires=s0db.service }]
    - { name: Planned unit, systemd_service: { name: s0web, state: started, enabled: true, daemon_reload: true } }
    - { name: Planned unit again, service: { name: s0web, state: started, enabled: true } }

    - name: witness
      copy:
        dest: "{{ root }}/witness"
        content: "{{ [ann.uid, ann.group, bob.uid, bob.group, gap.uid, gap.group, ranged.gid, copied.content] }}\n"

    - { name: Directory service, replace: { path: /etc/nsswitch.conf, regexp: "^(passwd:.*)$", replace: '\1 ldap' } }
    - { name: User with no id yet, user: { name: s0cy } }
    - { name: Its folder, file: { path: "{{ root }}/cy", state: directory, owner: s0cy, group: s0cy } }
    - { name: Its shell, user: { name: s0cy, shell: /bin/bash } }
    - { name: Unsure of an id, authorized_key: { user: s0cy, key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOne one } }
    - { name: No directory service, replace: { path: /etc/nsswitch.conf, regexp: " ldap$" } }

    - { name: Unsure of a dependency, service: { name: s0db, state: started } }
    - { name: Unsure of a second zone, timezone: { name: Europe/Oslo } }
    - { name: Unsure of a salt, known_hosts: { path: /root/hashed, name: db, key: db ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOne, hash_host: true } }
    - { name: Unsure of a script under systemd, service: { name: s0old, use: sysvinit, state: started } }
