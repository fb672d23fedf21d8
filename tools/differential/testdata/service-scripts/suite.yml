action: ansible.builtin.service
# A machine whose first process seems to be SysV init, and which has no systemctl.
setup: |
  cat >/etc/init.d/app <<'END'
  #!/bin/sh
  ### BEGIN INIT INFO
  # Provides: app
  # Default-Start: 2 3 4 5
  # Default-Stop: 0 1 6
  ### END INIT INFO
  cd /srv/case
  [ "$1" = status ] || { printf '<%s>' "$@" >>log; echo "did $1"; }
  case $1 in
  start) touch up ;;
  stop) rm up ;;
  status) if [ -e status ]; then . ./status; elif [ -e up ]; then echo running; else exit 3; fi ;;
  esac
  END
  chmod +x /etc/init.d/app
  rm /bin/systemctl
  mv /run/systemd/system /run/systemd/hidden
  echo init >/run/comm
  mount --bind /run/comm /proc/1/comm
states:
  down: ""
  up: touch up; update-rc.d app defaults
  disabled: update-rc.d app defaults; update-rc.d app disable
  says-stopped: echo 'echo app is not running' >status
  says-dead: echo 'echo app dead but pid file exists' >status
  no-status: echo 'echo Usage; exit 64' >status
generate:
  - states: [down, up]
    per_state: 2
    always: {name: [app], use: [service], state: []}
    sometimes: {enabled: [], args: ["-x 'a b'"]}
  - states: [down, up]
    per_state: 2
    always: {name: [app], state: [], sleep: [0]}
    sometimes: {enabled: [], arguments: [$HOME]}
cases:
  - {state: down, args: {name: gone, state: stopped}}
  - {state: down, args: {name: app, state: started, daemonize: true}}
  - {state: down, args: {name: app, state: started, daemon_reload: true}}
  - {state: down, args: {name: app, state: restarted, use: service}}
  - {state: down, args: {name: app, state: started, pattern: sshd}}
  - {state: up, args: {name: app, state: started, pattern: no-such-daemon, use: service}}
  - {state: up, args: {name: app, enabled: false, runlevels: [3, 4]}}
  - {state: disabled, args: {name: app, enabled: true, use: service}}
  - {state: disabled, args: {name: app, enabled: true}}
  - {state: says-stopped, args: {name: app, state: started, use: service}}
  - {state: says-dead, args: {name: app, state: started}}
  - {state: no-status, args: {name: app, state: started, use: service}}
except:
  - {at: '^check\.result\.(name|state|enabled)$', want: ^$, why: In check mode Ansible leaves out keys that the real run has.}
  - {at: '\.result\.(state|enabled)$', want: ^$, why: With sysvinit Ansible leaves out keys that it has with any other manager.}
  - at: '^run\.files\./etc/rc|^again\.(status|result)'
    case: '^disabled \{"enabled":true,"name":"app"\}'
    why: With sysvinit Ansible says each time that it has enabled a disabled script, and has not.
