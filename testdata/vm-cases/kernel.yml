# The running kernel's parameters and modules, and the flags of files.
- hosts: all
  gather_facts: false
  tasks:
    - sysctl: {name: vm.swappiness, value: "7"}
      check_mode: true
      register: foreseen
    - {command: cat /proc/sys/vm/swappiness, register: before}
    - sysctl: {name: "{{ item.0 }}", value: "{{ item.1 }}", sysctl_set: true}
      loop:
        - [vm.swappiness, "7"]
        - [vm.swappiness, "7"]
        - [net.ipv4.ip_local_port_range, "20000 30000"]
        - [net.ipv4.ip_local_port_range, "20000 30000"]
      register: set
    - command: sysctl -w vm.swappiness=9
    - name: A value that drifted is set again
      sysctl: {name: vm.swappiness, value: "7", sysctl_set: true}
      register: drifted
    - sysctl: {name: vm.vfs_cache_pressure, value: "51", sysctl_file: /etc/sysctl.d/a.conf}
    - sysctl: {name: vm.dirty_ratio, value: "31", sysctl_file: /etc/sysctl.d/b.conf, reload: false}
    - sysctl: {name: vm.swappiness, value: words, sysctl_set: true, sysctl_file: /etc/sysctl.d/c.conf}
      register: refused
      ignore_errors: true
    - sysctl: {name: no.such.key, value: "1", sysctl_file: /etc/sysctl.d/d.conf, ignoreerrors: true}
    - {command: sysctl -n vm.swappiness net.ipv4.ip_local_port_range vm.vfs_cache_pressure vm.dirty_ratio, register: after}
    - assert:
        that:
          - foreseen is changed and before.stdout == '60'
          - set.results | map(attribute='changed') == [true, false, true, false]
          - drifted is changed and refused is failed
          - after.stdout.split() == ['7', '20000', '30000', '51', '20']

    - modprobe: {name: "{{ item.0 }}", state: "{{ item.1 }}", params: "{{ item.2 | default('') }}"}
      loop:
        - [nbd, present, nbds_max=3 max_part=1]
        - [nbd, present]
        - [dm-zero, present]
        - [dm_zero, present]
        - [dm-zero, absent]
        - [dm-zero, absent]
        - [unix, present] # built in
      register: loaded
    - {modprobe: {name: dm-zero}, check_mode: true, register: foreseen}
    - {modprobe: {name: no_such_module}, register: missing, ignore_errors: true}
    - {modprobe: {name: virtio_blk, state: absent}, register: used, ignore_errors: true}
    - {shell: "cat /sys/module/nbd/parameters/nbds_max; grep -c '^dm_zero ' /proc/modules; true", register: after}
    - assert:
        that:
          - loaded.results | map(attribute='changed') == [true, false, true, false, true, false, false]
          - foreseen is changed and missing is failed and used is failed
          - after.stdout_lines == ['3', '0']

    - copy: {dest: /srv/fixed, content: "old\n", mode: "0640", attributes: +i}
    - {copy: {dest: /srv/fixed, content: "new\n"}, register: blocked, ignore_errors: true}
    - {stat: {path: /srv/fixed}, register: fixed}
    - {file: {path: /srv/fixed, attributes: -i}, register: freed}
    - lineinfile: {path: /srv/fixed, line: more, attributes: +A}
    - file: {path: /srv/quiet/below, state: directory, attributes: +A}
    - {shell: "cat /srv/fixed; lsattr -d /srv/fixed /srv/quiet | cut -d' ' -f1 | tr -d -; ls -A /srv | grep -c '^\\.'; true", register: after}
    - assert:
        that:
          - blocked is failed and 'immutable' in fixed.stat.attributes and freed is changed
          - after.stdout_lines == ['old', 'more', 'Ae', 'Ae', '0']
