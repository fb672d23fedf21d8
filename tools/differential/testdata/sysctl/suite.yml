action: ansible.posix.sysctl
userlands: true
# The parameters under net belong to the machine's own namespace, so they are live.
setup: echo '# mine' >/etc/sysctl.conf
reset: sysctl -q net.ipv4.ip_forward=0 net.ipv4.ip_default_ttl=64 net.ipv4.ip_local_port_range='32768 60999'
observe: sysctl net.ipv4.ip_forward net.ipv4.ip_default_ttl net.ipv4.ip_local_port_range
states:
  absent: ""
  listed: printf '  ; why\nnet.ipv4.ip_default_ttl = 70\n\nnet.ipv4.ip_forward = 1\n' >>/etc/sysctl.conf
  loaded: printf 'net.ipv4.ip_forward = 1\nnet.ipv4.ip_local_port_range = 2000 3000\n' >>/etc/sysctl.conf; sysctl -qp
  twice: printf 'net.ipv4.ip_default_ttl=70\nnet.ipv4.ip_default_ttl=80\n' >>/etc/sysctl.conf
  crlf: printf 'net.ipv4.ip_default_ttl=70\r\n' >/etc/sysctl.conf
  stray: echo net.ipv4.gone=1 >>/etc/sysctl.conf
  dangling-link: ln -s real f
generate:
  - states: [absent, listed, loaded]
    per_state: 2
    always: {name: [net.ipv4.ip_forward], value: [1, false, "on"]}
    sometimes: {state: [absent], reload: [false], sysctl_set: [true]}
cases:
  - {state: absent, args: {key: net.ipv4.ip_local_port_range, val: "2000  3000 ", sysctl_set: true, reload: false}}
  - {state: absent, args: {name: net/ipv4/ip_forward, value: 1, sysctl_file: /etc/sysctl.d/new.conf}}
  - {state: absent, args: {name: net.ipv4.ip_forward, value: 1, sysctl_file: /etc/gone/new.conf}}
  - {state: absent, args: {name: net.ipv4.ip_default_ttl, value: 999}}
  - {state: absent, args: {name: net.ipv4.ip_default_ttl, value: 999, sysctl_set: true}}
  - {state: absent, args: {name: net.ipv4.gone, value: 1, sysctl_set: true, ignoreerrors: true}}
  - {state: loaded, args: {name: net.ipv4.ip_local_port_range, value: 2000 3000}}
  - {state: twice, args: {name: net.ipv4.ip_default_ttl, value: 70}}
  - {state: twice, args: {name: net.ipv4.ip_forward, value: 1}}
  - {state: crlf, args: {name: net.ipv4.ip_forward, value: 1}}
  - {state: stray, args: {name: net.ipv4.ip_forward, value: 1}}
  - {state: dangling-link, args: {name: net.ipv4.ip_forward, value: 1, sysctl_file: /srv/case/f}}
except:
  - {at: ^run\.(observed|files), case: '^twice .*ip_forward', why: 'Ansible drops the later line of another parameter, which changes its value.'}
  - {at: ^run\.status$, case: ^stray, userland: busybox, why: 'BusyBox''s sysctl passes over an unknown parameter, under Ansible too. drover warns.'}
