action: ansible.builtin.hostname
# systemd-hostnamed remembers its files, so it starts afresh for each case.
setup: mkdir /etc/systemd/system/systemd-hostnamed.service.d; printf '[Unit]\nStartLimitIntervalSec=0\n' >/etc/systemd/system/systemd-hostnamed.service.d/limit.conf; systemctl daemon-reload
reset: systemctl stop systemd-hostnamed; hostname vm1
observe: uname -n
states:
  plain: ""
  pretty: echo 'PRETTY_HOSTNAME="Golden image"' >/etc/machine-info
  only-kept: echo db1 >/etc/hostname
  only-running: hostname db1
  commented: printf '# mine\nvm1\n' >/etc/hostname
  in-hosts: echo '127.0.1.1 db1 db1.example.test' >>/etc/hosts
  others: mkdir -p /etc/conf.d /etc/sysconfig; printf '# mine\nhostname="old"\n' >/etc/conf.d/hostname; printf 'A=1\nHOSTNAME=old\n' >/etc/sysconfig/network
generate:
  - states: [pretty, only-kept, only-running, in-hosts]
    always: {name: [db1]}
cases:
  - {state: pretty, args: {name: vm1}}
  - {state: commented, args: {name: vm1}}
  - {state: plain, args: {name: db1.example.test, use: debian}, keywords: {diff: true}}
  - {state: plain, args: {name: web_1, use: systemd}}
  - {state: plain, args: {name: My Box}}
  - {state: plain, args: {name: a123456789b123456789c123456789d123456789e123456789f123456789g1234}}
  - {state: plain, args: {name: db1, use: sles}}
  - {state: commented, args: {name: db1, use: alpine}}
  - {state: others, args: {name: db1, use: openrc}}
  - {state: others, args: {name: db1, use: redhat}}
except:
  - {at: ^check\.status$, case: g1234, why: Ansible foresees a change where the real run fails.}
  - {at: 'observed$|fqdn$|domain$', case: alpine, why: Ansible sets the running name from the file before it has written the file.}
