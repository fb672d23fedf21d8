# Block devices are mounted and described. What this leaves behind gives facts.yml more to compare.
- hosts: all
  gather_facts: false
  tasks:
    - shell: |
        set -e
        printf ',64M\n,\n' | sfdisk -q /dev/sda
        udevadm settle
        mke2fs -q -t ext4 -L plain -U 11111111-2222-3333-4444-555555555555 /dev/sda1
        vgcreate -q data /dev/sda2 /dev/vdb
        lvcreate -q -y -L 128M -n logs data
        mke2fs -q -t ext4 /dev/data/logs
        udevadm settle
        ip link add d0 type dummy
        ip link add bond0 type bond mode active-backup miimon 100
        ip link set d0 master bond0
    - name: Each way of naming a device mounts it once
      mount: {path: "{{ item.0 }}", src: "{{ item.1 }}", fstype: ext4, opts: noatime, state: mounted}
      loop:
        - [/srv/plain, UUID=11111111-2222-3333-4444-555555555555]
        - [/srv/plain, UUID=11111111-2222-3333-4444-555555555555]
        - [/srv/my logs, /dev/data/logs]
        - [/srv/my logs, /dev/data/logs]
      register: mounted
    - assert: {that: "mounted.results | map(attribute='changed') == [true, false, true, false]"}
    - mount: {path: /srv/plain, src: LABEL=plain, fstype: ext4, opts: "ro,noatime", state: mounted}
    - {command: findmnt -no OPTIONS /srv/plain, register: options}
    - assert: {that: "options.stdout is match('ro,')"}
    - mount: {path: /srv/plain, state: unmounted}
    - name: A file system of another kind is refused, and leaves no line
      mount: {path: /srv/wrong, src: /dev/sda1, fstype: btrfs, state: mounted}
      register: wrong
      ignore_errors: true
    - mount: {path: /srv/brief, src: /dev/sda1, fstype: ext4, state: ephemeral}
    - name: Another device is not mounted over it
      mount: {path: /srv/brief, src: /dev/data/logs, fstype: ext4, state: ephemeral}
      register: over
      ignore_errors: true
    - {mount: {path: /srv/brief, src: /dev/sda1, fstype: ext4, opts: noexec, state: ephemeral}}
    - {command: cat /etc/fstab, register: fstab}
    - setup: {gather_subset: [hardware, network, virtual]}
    - assert:
        that:
          - wrong is failed and over is failed
          - fstab.stdout_lines[1:] == ['LABEL=plain /srv/plain ext4 ro,noatime 0 0', '/dev/data/logs /srv/my\\040logs ext4 noatime 0 0']
          - at.keys() | sort == ['/', '/srv/brief', '/srv/my logs']
          - at['/srv/brief'].uuid == '11111111-2222-3333-4444-555555555555' and 'noexec' in at['/srv/brief'].options
          - at['/srv/my logs'].device == '/dev/mapper/data-logs' and at['/srv/my logs'].size_total > 100000000
          - disk.wwn == '0x5000c50015ea71ac' and disk.serial == 'S123' and disk.host is match('SCSI')
          - disk.partitions.sda1.size == '64.00 MB' and disk.partitions.sda1.links.labels == ['plain']
          - disk.partitions.sda2.holders == ['data-logs'] and ansible_facts.devices['dm-0'].serial == 'S123'
          - ansible_facts.lvm.vgs.data.num_pvs == '2' and ansible_facts.lvm.vgs.data.lvs.logs.size_g == '0.12'
          - ansible_facts.bond0.slaves == ['d0'] and ansible_facts.bond0.mode == 'active-backup'
          - ansible_facts.virtualization_type == 'kvm' and ansible_facts.virtualization_role == 'guest'
      vars:
        disk: "{{ ansible_facts.devices.sda }}"
        at: "{{ dict(ansible_facts.mounts | map(attribute='mount') | zip(ansible_facts.mounts)) }}"
    - mount: {path: /srv/plain, state: absent}
    - {shell: "grep -c plain /etc/fstab; ls /srv", register: left}
    - assert: {that: "left.stdout_lines[0] == '0' and 'plain' not in left.stdout_lines"}
