action: ansible.builtin.service_facts
setup: |
  cd /lib/systemd/system
  unit() { printf '[Service]\n%b\n[Install]\n%b\n' "$2" "${3-WantedBy=idle.target}" >"app$1.service"; }
  for name in -enabled -disabled -masked -runtime @; do unit $name 'ExecStart=/bin/sleep 999'; done
  unit -running 'ExecStart=/bin/sleep 999' Alias=app-alias.service
  unit -static 'ExecStart=/bin/true' ''
  unit -exited 'Type=oneshot\nRemainAfterExit=yes\nExecStart=/bin/true\n[Unit]\nAfter=app-missing.service'
  unit -failed 'Type=oneshot\nExecStart=/bin/false'
  ln -s app-disabled.service app-idle-alias.service
  ln -s app-failed.service app-failed-alias.service
  for name in up:0 down:3; do printf '#!/bin/sh\n[ "$1" != status ] || exit %s\n' ${name#*:} | install /dev/stdin /etc/init.d/app-${name%:*}; done
  systemctl --quiet --no-reload enable app-enabled app-running
  systemctl --quiet --no-reload enable --runtime app-runtime
  systemctl --quiet mask app-masked
  systemctl start app-running app-exited app@one
  systemctl start app-failed 2>/dev/null || true
  systemd-run --quiet --unit app-transient sleep 999
  for name in running disabled failed absent; do printf '#!/bin/sh\n. /lib/lsb/init-functions\nexit 3\n' | install /dev/stdin /etc/init.d/app-$name; done
  printf '#!/bin/bash\nexit 0\n. /lib/lsb/init-functions\n' | install /dev/stdin /etc/init.d/app-exited
  printf '#!/bin/sh -e\necho Usage: none\n. /lib/lsb/init-functions\n' | install /dev/stdin /etc/init.d/app-static
cases: [{}]
# The image's own services are left out, since they change with Debian.
ignore: ['^result\.ansible_facts\.services\.([^a]|a[^p]|ap[^p])']
