action: ansible.builtin.wait_for
setup: |
  setsid python3 -c 'import socket, time
  server = socket.create_server(("127.0.0.1", 4000))
  client = socket.create_connection(("127.0.0.1", 4000))
  time.sleep(3600)' </dev/null &>/dev/null &
  timeout 60 bash -c 'until ss -Htn state established sport 4000 | grep -q .; do sleep 0.1; done'
states:
  plain: printf 'a\r\nready on 80\n\xff\n' >f; ln -s f link; ln -s nowhere dangling; touch empty
vary: [^result.elapsed$]
on_failure: [^result.msg$]
cases:
  - {args: {timeout: 0}}
  - {args: {path: /srv/case/link}}
  - {args: {path: /srv/case, state: present, delay: 0, sleep: 2}}
  - {args: {path: /srv/case/dangling, timeout: 1, msg: still waiting}}
  - {args: {path: /srv/case/dangling, state: absent}}
  - {args: {path: /srv/case/f, search_regex: '^(\w+) on (?P<port>\d+)(?P<more>!)?$'}}
  - {args: {path: /srv/case/f, search_regex: '^a$', timeout: 1}}
  - {args: {path: /srv/case/empty, search_regex: '^$'}}
  - {args: {path: /srv/case/f, search_regex: gone, state: absent, timeout: 1}}
  - {args: {path: /srv/case/f, port: 22}}
  - {args: {port: 22, host: localhost, connect_timeout: 20}}
  - {args: {port: 22, search_regex: 'Open(SSH)'}}
  - {args: {port: 1, state: stopped}}
  - {args: {port: 22, host: nowhere.invalid, state: absent}}
  - {args: {port: 1, timeout: 1}}
  - {args: {port: 4000, state: drained, timeout: 1}}
  - {args: {port: 4000, state: drained, host: 0.0.0.0, exclude_hosts: [localhost]}}
  - {args: {port: 4000, state: drained, active_connection_states: [SYN_SENT]}}
except:
  - {at: result.match_groups$, case: 'Open\(SSH\)', why: Ansible drops the groups of a match in what a port has sent}
  - {at: ^check.result.msg$, got: does not support check mode, why: drover says in the same words for every action why check mode skips it}
