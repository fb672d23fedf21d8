action: community.general.ufw
functions: |
  keep() { mkdir -p /srv/kept/$1; tar -cf /srv/kept/$1/etc.tar -C / etc/ufw etc/default/ufw; iptables-save >/srv/kept/$1/v4; ip6tables-save >/srv/kept/$1/v6; }
  files() { tar -xf /srv/kept/$1/etc.tar -mC /; }
  running() { files $1; iptables-restore </srv/kept/$1/v4; ip6tables-restore </srv/kept/$1/v6; }
# Each firewall is built once, since ufw is slow. All let the tests' own connection through.
setup: |
  apt-get -qq install --no-install-recommends ufw >/dev/null 2>&1
  printf '[Two Ports]\ntitle=t\ndescription=d\nports=8443,8080/tcp|53\n' >/etc/ufw/applications.d/two
  keep fresh
  for rule in 'allow OpenSSH' 'allow 53' 'limit 2222/tcp' 'deny from 10.1.0.0/16 to any port 80,443,8000:8080 proto tcp' 'deny from 2001:db8::1' \
    'allow in on lo' 'allow out on lo' 'reject out log to 192.0.2.1 port 25 proto tcp' 'allow proto esp from 192.0.2.9' 'allow proto igmp to any' \
    'allow proto gre to any' 'route allow in on eth1 out on eth2 from 10.0.0.0/8 port 500' 'allow from 2001:db8::/32 to any port 81'; do ufw $rule; done >/dev/null
  ufw allow 'Two Ports' comment 'für alle' >/dev/null
  keep stopped
  ufw -f enable >/dev/null
  keep running
  files fresh
reset: |
  rm -f /run/drover-ufw
  for restore in iptables-restore ip6tables-restore; do printf '*filter\n:INPUT ACCEPT [0:0]\n:OUTPUT ACCEPT [0:0]\n:FORWARD ACCEPT [0:0]\nCOMMIT\n' | $restore; done
  echo 0 >/proc/sys/net/ipv4/ip_forward
states:
  fresh: ""
  stopped: files stopped
  running: running running
  forwarding: running running; echo 1 >/proc/sys/net/ipv4/ip_forward
  drifted: running running; iptables -P INPUT ACCEPT; iptables -F ufw-after-logging-input
  edited: running running; sed -i 's/^COMMIT/-A ufw-before-input -p tcp --dport 7 -j DROP\n&/' /etc/ufw/before.rules
  no-ipv6: running running; sed -i s/^IPV6=yes/IPV6=no/ /etc/default/ufw
  by-hand: running running; sed -i 's,10.1.0.0/16,10.1.2.3/255.255.0.0,' /etc/ufw/user.rules
# ufw names its backups by the second, and refuses to reset twice in one.
observe: rm -f /etc/ufw/*.rules.2*; iptables -S | sed 's/^/4 /'; ip6tables -S | sed 's/^/6 /'
cases:
  # What is settled already.
  - {state: running, args: {rule: allow, name: OpenSSH, state: enabled}}
  - {state: running, args: {rule: allow, app: Two Ports, comment: für alle}}
  - {state: running, args: {rule: deny, from_ip: 10.1.2.3/16, to_port: "8000:8080,443,80", proto: tcp}}
  - {state: running, args: {rule: deny, src: "2001:DB8:0::1/128"}}
  - {state: running, args: {rule: allow, direction: out, interface: lo}}
  - {state: running, args: {rule: reject, direction: out, log: true, to_ip: 192.0.2.1/32, port: smtp}}
  - {state: forwarding, args: {rule: allow, route: true, interface_in: eth1, interface_out: eth2, from_ip: 10.0.0.0/8, from_port: 500}}
  - {state: running, args: {rule: limit, port: 2222, proto: tcp}}
  - {state: running, args: {rule: allow, port: 53, proto: udp, delete: true}}
  - {state: no-ipv6, args: {rule: allow, port: domain}}
  - {state: by-hand, args: {rule: deny, from_ip: 10.1.0.0/16, to_port: "80,443,8000:8080", proto: tcp, delete: true}}
  # Rules that differ in one thing.
  - {state: running, args: {rule: deny, port: 53}}
  - {state: running, args: {rule: allow, port: 53, comment: names}}
  - {state: running, args: {rule: allow, interface_in: lo, log: true}}
  - {state: running, args: {rule: allow, name: Two Ports, delete: true}}
  - {state: stopped, args: {rule: allow, port: 53, from_ip: 0.0.0.0/0, delete: true}}
  - {state: fresh, args: {rule: allow, port: ssh, state: enabled}}
  - {state: running, args: {rule: deny, from_ip: 198.51.100.7, insert: 1}}
  - {state: running, args: {rule: deny, from_ip: 198.51.100.7, insert: -1, insert_relative_to: last-ipv4}}
  - {state: running, args: {rule: deny, from_ip: "2001:db8::7", insert: 1, insert_relative_to: last-ipv6}}
  # The firewall as a whole.
  - {state: drifted, args: {default: deny}}
  - {state: edited, args: {policy: deny, direction: incoming, logging: low, state: enabled}}
  - {state: running, args: {default: allow, direction: routed}}
  - {state: stopped, args: {default: reject, direction: outgoing}}
  - {state: drifted, args: {logging: true}}
  - {state: running, args: {logging: "off"}}
  - {state: stopped, args: {logging: low}}
  - {state: running, args: {state: disabled}}
  - {state: edited, args: {state: reloaded}}
  - {state: stopped, args: {state: reset}}
  # Failures.
  - {state: running, args: {rule: allow, port: "80,81", delete: true}}
  - {state: no-ipv6, args: {rule: deny, from_ip: "2001:db8::1"}}
  - {state: running, args: {default: deny, direction: in}}
  - {state: running, args: {rule: allow, interface_in: a, interface_out: b}}
  - {state: running, args: {rule: allow, port: 53}, keywords: {become: true, become_user: nobody}}
ignore: ['^files\./etc/ufw/\w+\.rules\.\d']
except:
  - {at: '^again\.files\./etc/', got: ^$, want: 'root content=kept"$', why: Ansible has ufw write its files again with the same content}
