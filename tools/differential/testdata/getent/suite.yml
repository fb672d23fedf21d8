action: ansible.builtin.getent
setup: |
  useradd -u 1500 -G mail -c 'Ann O Nym,,' -p '$6$salt$old' ann; chage -d 100 ann
  printf '192.0.2.1 a.test a\n192.0.2.1 b.test\n' >>/etc/hosts
  printf 'one 1/tcp uno\none 1/udp\none 1/sctp\ntwo 2/tcp\n' >/etc/services
cases:
  - args: {database: passwd, key: ann}
  - args: {database: passwd, key: 1500, split: ","}
  - args: {database: passwd, key: $USER, service: files}
  - args: {database: passwd, key: gone}
  - args: {database: passwd, key: "", fail_key: false}
  - args: {database: shadow, key: ann}
  - args: {database: group, key: mail}
  - args: {database: group, key: gone, fail_key: false}
  - args: {database: hosts, key: a}
  - args: {database: ahostsv4, key: b.test}
  - args: {database: services}
  - args: {database: netgroup}
  - args: {database: nonsense}
