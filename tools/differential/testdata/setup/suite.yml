action: ansible.builtin.setup
userlands: true
setup: |
  mkdir -p /srv/mnt/{a,b} /srv/facts
  echo '{"n": 1, "list": ["a"]}' >/srv/facts/json.fact
  printf '[Main]\nKey = %%(other)s/x\nother: y\n' >/srv/facts/ini.fact
  printf '#!/bin/sh\necho "{\\"user\\": \\"$(id -un)\\", \\"mode\\": \\"$MODE\\"}"\n' >/srv/facts/program.fact
  chmod +x /srv/facts/program.fact
  printf 'x' >/srv/facts/other.txt
reset: |
  for point in /srv/mnt/{b,a}; do while umount $point; do :; done; done 2>/dev/null
  for link in br9 v0; do ip link delete $link 2>/dev/null || true; done
  hostname vm1
states:
  plain: ""
  tools: apt-get -qq install --no-install-recommends ethtool libcap2-bin lsb-release >/dev/null 2>&1
  local-facts: mkdir -p /etc/ansible; cp -r /srv/facts /etc/ansible/facts.d
  broken-facts: |
    mkdir -p /etc/ansible/facts.d; cd /etc/ansible/facts.d
    echo words >words.fact; true >empty.fact
    printf '#!/bin/sh\necho no >&2; exit 3\n' >failing.fact; chmod +x failing.fact
  short-name: echo '127.0.1.1 vm1' >/etc/hosts
  second-name: echo '127.0.1.1 vm1 other vm1.corp.example' >/etc/hosts
  shared-address: printf '127.0.0.1 localhost localhost.localdomain\n127.0.0.1 vm1.corp.example vm1\n' >/etc/hosts
  unknown-name: echo '127.0.0.1 localhost' >/etc/hosts
  dotted-name: hostname web.corp.example
  resolver: printf 'domain a.example\nsearch b.example c.example\nnameserver 127.0.0.1\nnameserver ::1\noptions ndots:2 rotate\nsortlist 10.0.0.0/255.0.0.0\n' >/etc/resolv.conf
  east: ln -sf /usr/share/zoneinfo/Asia/Kolkata /etc/localtime
  storage-names: mkdir -p /etc/iscsi /etc/nvme; printf '# c\nInitiatorName=iqn.x:1\n' >/etc/iscsi/initiatorname.iscsi; echo nqn.2014-08.x >/etc/nvme/hostnqn
  links: |
    ip link add br9 address 02:00:00:00:00:09 type bridge
    ip link add v0 address 02:00:00:00:00:0a type veth peer name v-1 address 02:00:00:00:00:0b
    ip link set v0 master br9 promisc on mtu 1400
    ip address add 10.1.0.1/20 brd + dev br9
    ip address add 10.1.0.2/20 dev br9
    ip address add 10.1.0.3/20 dev br9 label br9:a
    ip address add 10.2.0.1/24 dev br9 label br9:b
    ip address add 10.3.0.1 peer 10.3.0.2/24 dev v-1
    ip address add fd00::1/64 dev v-1 nodad
  stacked: |
    mount -t tmpfs -o size=1m,nr_inodes=100 /dev/under /srv/mnt/a
    mount -t tmpfs -o size=2m,nr_inodes=200,noexec server:/over /srv/mnt/a
    mkdir /srv/mnt/a/part; mount --bind /srv/mnt/a/part /srv/mnt/b
cases:
  - {state: plain, args: {}}
  - {state: tools, args: {}}
  - {state: plain, args: {}, keywords: {become: true, become_user: nobody}}
  - {state: east, args: {filter: ansible_date_time}}
  - {state: resolver, args: {gather_subset: ['!all', '!min', dns]}}
  - {state: storage-names, args: {gather_subset: ['!min', iscsi, nvme]}}
  - {state: links, args: {gather_subset: ['!min', network]}}
  - {state: stacked, args: {gather_subset: [mounts], filter: [mounts], gather_timeout: 30}}
  - {state: plain, args: {gather_subset: [min], filter: local, fact_path: /srv/facts}, keywords: {environment: {MODE: test}}}
  - {state: local-facts, args: {gather_subset: [min], filter: local, fact_path: /srv/none}}
  - {state: local-facts, args: {gather_subset: [min], filter: local}}
  - {state: broken-facts, args: {gather_subset: [min], filter: local}}
  - {state: plain, args: {gather_subset: [nothing]}}
generate:
  - states: [short-name, second-name, shared-address, unknown-name, dotted-name]
    always:
      gather_subset: [['!all', '!min', platform]]
  - states: [plain]
    always:
      gather_subset:
        - ['!all', '!min']
        - ['!all', '!min', pkg_mgr]
        - ['!min', virtual]
        - ['!all', '!min', user, service_mgr]
        - ['!all', '!min', os_family]
        - ['!all', '!min', python]
        - '!all,!min,default_ipv4'
  - states: [plain]
    always:
      gather_subset: [[min]]
      filter: ['ansible_distribution*', 'dist*ion', [user_id, 'ansible_h[a-p]stname'], nothing]
# These two lists also hold what the build machine's kernel and disks bring, so only their parts count.
expression: >-
  {'mounts': outcome.ansible_facts.ansible_mounts | default([]) | selectattr('mount', 'match', '/srv/mnt/') | sort(attribute='mount'),
  'interfaces': outcome.ansible_facts.ansible_interfaces | default([]) | select('match', 'lo|host0|br9|v0|v-1') | sort}
# TestFactsAreAnsibles compares the facts of the hardware and the kernel, with both programs on one machine.
vary:
  - ^result.ansible_facts.ansible_date_time.([^t]|time$)
  - ^result.ansible_facts.ansible_(mounts|interfaces|devices|device_links|lvm|loadavg|uptime_seconds|mem.*|swap.*|processor.*)$
  - ^result.ansible_facts.ansible_(bios|board|chassis|product|virtualization|ssh_host_key|kernel|userspace)
  - ^result.ansible_facts.ansible_(form_factor|system_vendor|machine|machine_id|architecture|cmdline|proc_cmdline|fips|apparmor|selinux)$
  - ^result.ansible_facts.ansible_(fibre_channel_wwn|all_ipv6_addresses|locally_reachable_ips.ipv6|system_capabilities.*|systemd.features)$
  - ^result.ansible_facts.ansible_(distribution_(minor_)?version|python_version|python.version.micro|python.version_info|[^.]*.features)$
  - ^result.ansible_facts.ansible_(host0.macaddress|default_ipv4.macaddress|br9.id|env.(SSH_CLIENT|SSH_CONNECTION|XDG_SESSION_ID|SUDO_COMMAND))$
ignore:
  - ^result.ansible_facts.ansible_(flags|env._|env.SHLVL|(lo|host0|v_1|v-1).ipv6|[^.]*.speed)$
  - ^result.ansible_facts.ansible_(tunl|sit|gre|gretap|erspan|ip_vti|ip6_vti|ip6tnl|ip6gre)0$
unordered:
  - ^result.ansible_facts.ansible_all_ipv4_addresses$
scrub:
  - {text: ',(inode64|seclabel|uid=\d+|gid=\d+)', with: ''}
except:
  - at: ansible_env.(OLD)?PWD$
    case: nobody
    why: A user who is shut out of the login user's home starts elsewhere under both programs, and Ansible still names that home.
