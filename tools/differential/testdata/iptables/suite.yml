action: ansible.builtin.iptables
setup: apt-get -qq install --no-install-recommends iptables ipset >/dev/null 2>&1; ipset create known hash:ip || true
reset: |
  for restore in iptables-restore ip6tables-restore; do
    printf '*filter\n:FORWARD ACCEPT [0:0]\nCOMMIT\n*nat\nCOMMIT\n*mangle\nCOMMIT\n' | $restore
  done
states:
  empty: ""
  rules: |
    iptables -N mine; iptables -N spare; ip6tables -N spare
    iptables -A mine -p tcp --dport 80 -j ACCEPT
    iptables -A mine -s 10.0.0.0/8 -m comment --comment 'inside net' -j DROP
    iptables -A FORWARD -j mine; iptables -P FORWARD DROP
observe: for table in filter nat mangle; do iptables -t $table -S; ip6tables -t $table -S | sed 's/^/6 /'; done | grep -n -e '-A ' -e '-N ' -e 'DROP$' || true
cases:
  - {state: rules, args: {chain: mine, protocol: tcp, destination_port: 80, jump: ACCEPT, wait: 5}}
  - {state: rules, args: {chain: mine, protocol: tcp, destination_port: 80, jump: ACCEPT, state: absent}}
  - {state: rules, args: {chain: mine, source: 10.0.0.0/8, comment: inside net, jump: DROP, state: absent}}
  - {state: rules, args: {chain: mine, jump: nowhere, state: absent}}
  - {state: rules, args: {chain: mine, source: "!192.0.2.0/24", destination: 198.51.100.1, jump: DROP, action: insert}}
  - {state: rules, args: {chain: mine, in_interface: eth+, out_interface: "!lo", goto: spare, action: insert, rule_num: 2}}
  - {state: rules, args: {chain: spare, protocol: udp, source_port: "1024:2048", jump: RETURN, rule_num: 1, ip_version: both}}
  - {state: empty, args: {chain: FORWARD, protocol: tcp, destination_ports: [80, "8000:8080"], ctstate: "NEW,RELATED", limit: 3/minute, limit_burst: 4, syn: negate, comment: "it's \"all\"; $NOT_SET", jump: ACCEPT}}
  - {state: empty, args: {chain: FORWARD, protocol: tcp, match: [state, iprange], ctstate: [ESTABLISHED], src_range: 10.0.0.1-10.0.0.9, syn: match, jump: ACCEPT}}
  - {state: empty, args: {chain: FORWARD, match: conntrack, ctstate: INVALID, dst_range: "!10.0.0.1-10.0.0.9", set_counters: "5,100", jump: DROP}}
  - {state: empty, args: {chain: FORWARD, protocol: tcp, tcp_flags: {flags: [SYN, ACK], flags_set: SYN}, reject_with: tcp-reset}}
  - {state: empty, args: {chain: FORWARD, protocol: icmp, icmp_type: echo-request, log_prefix: "ping: ", log_level: 4}}
  - {state: empty, args: {chain: FORWARD, protocol: ipv6-icmp, icmp_type: "128", ip_version: ipv6, jump: ACCEPT}}
  - {state: empty, args: {chain: OUTPUT, uid_owner: nobody, gid_owner: "!daemon", jump: ACCEPT, comment: $HOME}}
  - {state: empty, args: {chain: FORWARD, match_set: known, match_set_flags: "src,dst", jump: DROP}}
  - {state: empty, args: {chain: FORWARD, fragment: "!", jump: DROP}}
  - {state: empty, args: {table: nat, chain: PREROUTING, protocol: tcp, destination_port: 81, jump: DNAT, to_destination: "192.0.2.1:80"}}
  - {state: empty, args: {table: nat, chain: POSTROUTING, out_interface: eth9, jump: SNAT, to_source: 192.0.2.1}}
  - {state: empty, args: {table: nat, chain: PREROUTING, protocol: tcp, destination_port: 81, jump: REDIRECT, to_ports: 8080}}
  - {state: empty, args: {table: mangle, chain: FORWARD, jump: DSCP, set_dscp_mark: 8}}
  - {state: empty, args: {table: mangle, chain: FORWARD, jump: DSCP, set_dscp_mark_class: CS1}}
  - {state: empty, args: {table: mangle, chain: FORWARD, jump: TEE, gateway: 192.0.2.1}}
  - {state: rules, args: {chain: FORWARD, policy: DROP, ip_version: both, numeric: true}}
  - {state: rules, args: {chain: mine, policy: DROP}}
  - {state: rules, args: {chain: mine, flush: true}}
  - {state: rules, args: {flush: true}}
  - {state: rules, args: {chain: mine, chain_management: true, ip_version: both}}
  - {state: rules, args: {chain: spare, chain_management: true, state: absent}}
  - {state: rules, args: {chain: mine, chain_management: true, state: absent}}
  - {state: rules, args: {chain: spare, state: absent}}
  - {state: empty, args: {chain: missing, jump: ACCEPT, chain_management: true}}
  - {state: empty, args: {chain: FORWARD, source: "", jump: ACCEPT}}
  - {state: empty, args: {chain: FORWARD, log_prefix: x, jump: DROP}}
  - {state: empty, args: {jump: DROP}}
  - {state: rules, args: {chain: mine, protocol: tcp, destination_port: 80, jump: ACCEPT, state: absent}, keywords: {become: true, become_user: nobody}}
except:
  - {at: \.status$, got: Permission denied, want: ^ok$, why: Ansible takes a rule that it may not look for to be absent}
