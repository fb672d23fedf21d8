action: ansible.builtin.service
# Under a running systemd. The suite of systemd_service has the other states of a unit.
setup: |
  printf '%s\n' '[Unit]' StartLimitIntervalSec=0 '[Service]' Type=oneshot RemainAfterExit=yes \
    'ExecStart=/bin/sh -c "echo start >>/srv/case/log"' 'ExecStop=/bin/sh -c "echo stop >>/srv/case/log"' \
    'ExecReload=/bin/sh -c "echo reload >>/srv/case/log"' '[Install]' WantedBy=idle.target Alias=nick.service >/lib/systemd/system/app.service
  printf '[Timer]\nOnActiveSec=1y\n[Install]\nWantedBy=idle.target\n' >/lib/systemd/system/app.timer
reset: systemctl stop 'app*' 2>/dev/null
observe: systemctl is-active app.service app.timer || true
states:
  stopped: ""
  running: systemctl --quiet --no-reload enable app; systemctl start app
cases:
  - {state: stopped, args: {name: app, state: started, enabled: true}}
  - {state: stopped, args: {name: app.timer, state: started, enabled: true, daemon_reload: true}}
  - {state: stopped, args: {name: sshd, enabled: true}}
  - {state: stopped, args: {name: gone}}
  - {state: stopped, args: {name: gone, state: stopped}}
  - {state: stopped, args: {name: "a*", state: started}}
  - {state: stopped, args: {unit: app, masked: true, use: ansible.builtin.systemd}}
  - {state: running, args: {name: nick, enabled: false}}
  - {state: running, args: {name: app.service, state: restarted, sleep: 1, pattern: nothing, args: -x, runlevel: boot}}
  - {state: running, args: {name: app, state: restarted, use: service}}
  - {state: running, args: {name: app, state: reloaded, enabled: true, use: upstart}}
  - {state: running, args: {name: app, state: stopped, pattern: no-such-daemon, use: service}}
  - {state: stopped, args: {name: app, state: started, enabled: true, use: service}}
  - {state: stopped, args: {name: gone, state: stopped, use: service}}
ignore: ['^result\.status\.']
expression: outcome.status.ActiveState | default(none)
except:
  - {at: '^check\.result\.(name|state|enabled|msg)$', want: ^$, why: In check mode Ansible leaves out keys that the real run has.}
