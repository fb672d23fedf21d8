action: community.general.timezone
# systemd-timedated remembers its files, so it starts afresh for each case.
functions: |
  bare() { rm /usr/bin/timedatectl; install /usr/bin/true /usr/sbin/hwclock; }
setup: |
  mkdir /etc/systemd/system/systemd-timedated.service.d
  printf '[Unit]\nStartLimitIntervalSec=0\n' >/etc/systemd/system/systemd-timedated.service.d/limit.conf
  systemctl daemon-reload
reset: systemctl stop systemd-timedated
states:
  plain: ""
  local-clock: printf '0.0 0 0\n0\nLOCAL\n' >/etc/adjtime
  copy: cp --remove-destination /usr/share/zoneinfo/Asia/Tokyo /etc/localtime
  missing: rm /etc/localtime
  no-systemd: bare
  no-systemd-or-name: bare; rm /etc/timezone
cases:
  - {state: plain, args: {name: Etc/UTC, hwclock: UTC}, keywords: {diff: true}}
  - {state: plain, args: {name: Asia/Tokyo, rtc: local}, keywords: {diff: true}}
  - {state: plain, args: {name: UTC}}
  - {state: plain, args: {name: Mars/Olympus}}
  - {state: local-clock, args: {hwclock: UTC}}
  - {state: copy, args: {name: Asia/Tokyo}}
  - {state: missing, args: {name: UTC}}
  - {state: no-systemd, args: {name: Asia/Tokyo}, keywords: {diff: true}}
  - {state: no-systemd-or-name, args: {name: Etc/UTC}}
ignore: ['^files\./var/cache/debconf/.*-old$']
except:
  - {at: ^run\.result\.msg$, case: ^no-systemd, why: Ansible's account of what it did leaves out the commands that it ran.}
