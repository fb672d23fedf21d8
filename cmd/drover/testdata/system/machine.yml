# Changes the machine: run it only inside tools/throwaway. Ansible passes it too,
# with --skip-tags drover.
- hosts: localhost
  gather_facts: false
  tasks:
    - name: Each change is foreseen in check mode, made, and then found made
      mount: {path: /srv/a b/c, src: tmpfs, fstype: tmpfs, opts: size=1m, state: mounted}
      <<: &thrice
        loop: [check, first, again]
        check_mode: "{{ item == 'check' }}"
        register: r
        failed_when: r is failed or r.changed != (item != 'again')
    - {<<: *thrice, ansible.posix.mount: {path: /srv/a b/c, src: tmpfs, fstype: tmpfs, opts: size=2m, boot: false, state: mounted}}
    - {<<: *thrice, mount: {path: /srv/bound, src: /usr/share, fstype: none, opts: bind, state: mounted}}
    - {<<: *thrice, mount: {path: none, src: /swap1, fstype: swap, state: present}}
    - {<<: *thrice, mount: {path: none, src: /swap2, fstype: swap, state: present}}
    - mount: {path: /srv/broken/deep, src: /srv/nothing, fstype: none, opts: bind, state: mounted}
      register: r
      failed_when: "'Error mounting /srv/broken/deep' not in r.msg"
    - shell: tail -n 4 /etc/fstab | tr '\134' %; findmnt -no SIZE '/srv/a b/c' | xargs; ls -d /srv/bound/zoneinfo /srv/broken*
      register: r
      failed_when: >
        r.stdout_lines != ['tmpfs /srv/a%040b/c tmpfs size=2m,noauto 0 0', '/usr/share /srv/bound none bind 0 0',
          '/swap1 none swap defaults 0 0', '/swap2 none swap defaults 0 0', '2M', '/srv/bound/zoneinfo']
    - {<<: *thrice, mount: {path: /srv/bound, state: unmounted}}
    - {<<: *thrice, mount: {path: /srv/bound, state: absent_from_fstab}}
    - {mount: {path: /srv/a b/c, opts: size=3m, state: remounted}, register: r, failed_when: r is failed or not r.changed}
    - {mount: {path: /srv/brief, src: tmpfs, fstype: tmpfs, opts: "size={{ item }}", state: ephemeral}, loop: [1m, 4m]}
    - {mount: {path: /srv/brief, src: other, fstype: tmpfs, state: ephemeral}, register: r, failed_when: "'different source' not in r.msg"}
    - shell: for p in '/srv/a b/c' /srv/brief; do findmnt -no SIZE "$p"; done | xargs
      register: r
      failed_when: r.stdout != '3M 4M'
    - {<<: *thrice, mount: {path: /srv/a b/c, state: absent}}
    - {shell: "! grep /srv /etc/fstab && ! test -e '/srv/a b/c'"}

    - name: Cover the kernel's parameters with plain files
      shell: mount -t tmpfs tmpfs /proc/sys/vm && echo 60 >/proc/sys/vm/first && printf '1\t2\n' >/proc/sys/vm/pair && echo 0 >/proc/sys/vm/flag
    - copy: {dest: /etc/sysctl.conf, content: "# mine\nvm.pair = 1 2\n"}
    - {sysctl: {name: vm.pair, value: 1 2}, register: r, failed_when: r is failed or r.changed}
    - {<<: *thrice, sysctl: {name: vm.first, value: 10}}
    - {<<: *thrice, ansible.posix.sysctl: {name: vm.flag, value: true, sysctl_set: true, reload: false, sysctl_file: /etc/sysctl.d/flag.conf}}
    - shell: echo 60 >/proc/sys/vm/first
    - {<<: *thrice, sysctl: {name: vm.first, value: 10}}
    - shell: cat /etc/sysctl.conf /etc/sysctl.d/flag.conf; sysctl -n vm.first vm.flag
      register: r
      failed_when: r.stdout_lines != ['# mine', 'vm.pair=1 2', 'vm.first=10', 'vm.flag=1', '10', '1']
    - {<<: *thrice, sysctl: {name: vm.first, state: absent}}
    - {sysctl: {name: vm.unknown, value: 1}, register: r, failed_when: "'Failed to reload sysctl' not in r.msg"}
    - sysctl: {name: vm.unknown, value: 2, ignoreerrors: true}

    - {<<: *thrice, timezone: {name: Asia/Tokyo}}
    - {shell: date +%Z; cat /etc/timezone, register: r, failed_when: "r.stdout_lines != ['JST', 'Asia/Tokyo']"}
    - {timezone: {name: Mars/Olympus}, register: r, failed_when: "'is not available' not in r.msg"}

    - copy: {dest: /etc/locale.gen, content: "# en_GB ISO-8859-1\n# en_IE ISO-8859-1\n"}
    - {<<: *thrice, locale_gen: {name: en_IE}, loop: [check], tags: drover} # Ansible foresees no change
    - {<<: *thrice, locale_gen: {name: en_IE}, loop: [first, again]}
    - {shell: locale -a | grep -x en_IE}
    - {<<: *thrice, community.general.locale_gen: {name: [en_IE], state: absent}, loop: [first, again]}
    - {locale_gen: {name: xx_YY}, register: r, failed_when: "'not available' not in r.msg"}

    - {<<: *thrice, alternatives: {name: answer, link: /usr/local/bin/answer, path: /usr/bin/true}}
    - <<: *thrice
      alternatives:
        name: answer
        path: /usr/bin/false
        priority: 10
        subcommands: [{name: reply, link: /usr/local/bin/reply, path: /usr/bin/yes}]
    - {command: readlink /etc/alternatives/answer /etc/alternatives/reply, register: r, failed_when: "r.stdout_lines != ['/usr/bin/false', '/usr/bin/yes']"}
    - {<<: *thrice, alternatives: {name: answer, path: /usr/bin/false, state: auto}}
    - {command: /usr/local/bin/answer}
    - {<<: *thrice, alternatives: {name: answer, path: /usr/bin/false, state: present, priority: 90}}
    - {<<: *thrice, alternatives: {name: answer, path: /usr/bin/false, state: absent}}
    - {command: /usr/local/bin/answer}

    - name: Ansible needs systemd or a kernel's modules for these
      tags: drover
      block:
        - {<<: *thrice, hostname: {name: web1.example.test}}
        - assert: {that: "r.results[1].ansible_facts.ansible_hostname == 'web1'"}
        - {shell: uname -n; cat /etc/hostname, register: r, failed_when: "r.stdout_lines != ['web1.example.test'] * 2"}
        - file: {path: /etc/conf.d, state: directory}
        - {<<: *thrice, hostname: {name: web2, use: openrc}}
        - {command: cat /etc/conf.d/hostname, register: r, failed_when: "r.stdout != 'hostname=\"web2\"'"}

        - {<<: *thrice, modprobe: {name: drover_none, state: absent, params: a=1 b=2, persistent: present}}
        - {<<: *thrice, modprobe: {name: drover_none, state: absent, params: a=3, persistent: present}}
        - {<<: *thrice, modprobe: {name: drover_none, state: absent, persistent: absent}}
        - command: cat /etc/modules-load.d/drover_none.conf /etc/modprobe.d/drover_none.conf
          register: r
          failed_when: r.stdout_lines != ['#drover_none', '#options drover_none a=3']
        - {modprobe: {name: drover_none}, register: r, failed_when: "'drover_none not found' not in r.msg"}
