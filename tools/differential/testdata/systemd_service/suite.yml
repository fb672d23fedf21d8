action: ansible.builtin.systemd_service
# The units are wanted by a target that is never loaded, so systemd forgets them between
# cases without a daemon-reload. Each writes what it was asked to do in /srv/case/log.
functions: |
  unit() { # FILE INSTALL [MORE]
    printf '%b\n' '[Unit]\nStartLimitIntervalSec=0\n[Service]\nType=oneshot\nRemainAfterExit=yes' "${3-}" \
      'ExecStart=/bin/sh -c "echo start %n >>/srv/case/log"' 'ExecStop=/bin/sh -c "echo stop %n >>/srv/case/log"' \
      'ExecReload=/bin/sh -c "echo reload %n >>/srv/case/log"' "[Install]\n$2" >"$1"
  }
  app() { unit $lib/app.service "WantedBy=idle.target\n${1-}" "${2-}"; }
  ctl() { systemctl --quiet --no-reload "$@"; }
  ann() { setpriv --reuid=ann --regid=ann --clear-groups env HOME=/home/ann XDG_RUNTIME_DIR=/run/user/1500 systemctl --user "$@"; }
  lib=/lib/systemd/system
setup: |
  printf '%s\n' '#!/bin/sh' '### BEGIN INIT INFO' '# Provides: appd' '# Default-Start: 2 3 4 5' '# Default-Stop: 0 1 6' \
    '### END INIT INFO' 'echo "$1 appd" >>/srv/case/log' >/etc/init.d/appd
  chmod +x /etc/init.d/appd
  unit /etc/systemd/user/mine.service WantedBy=idle.target
  useradd -m -u 1500 ann
  systemctl daemon-reload
  systemctl start user@1500
reset: |
  systemctl stop 'app*' 2>/dev/null
  systemctl reset-failed
  rm -rf /run/systemd/system/{app*,idle*}
  [ ! -e log ] || ! grep -q mine log || ann stop mine
observe: |
  systemctl list-units --plain --no-legend 'app*' | while read -r name _ active _; do echo "$name $active"; done
  find /run/systemd/system -type l -printf '%p -> %l\n'
states:
  not-found: ""
  disabled: app
  enabled: app; ctl enable app
  running: app; ctl enable app; ctl start app
  enabled-runtime: app; ctl enable --runtime app
  static: unit $lib/app.service ""
  alias: app Alias=nick.service; ctl enable app; ctl start app
  vendor-alias: app; ln -s app.service $lib/nick.service
  linked: unit /srv/app.service WantedBy=idle.target; ctl link /srv/app.service
  elsewhere: unit /srv/app.service WantedBy=idle.target
  masked: app; ctl enable app; ctl mask app
  masked-runtime: app; ctl mask --runtime app
  only-a-mask: ln -s /dev/null /etc/systemd/system/app.service
  local-file: unit /etc/systemd/system/app.service WantedBy=idle.target
  in-the-way: app Alias=nick.service; ln -s $lib/cron.service /etc/systemd/system/nick.service
  also: unit $lib/app.service Also=app.timer; printf '[Timer]\nOnActiveSec=1y\n[Install]\nWantedBy=idle.target\n' >$lib/app.timer
  also-enabled: unit $lib/app.service Also=app.timer; printf '[Timer]\nOnActiveSec=1y\n[Install]\nWantedBy=idle.target\n' >$lib/app.timer; ctl enable app
  socket: app; printf '[Socket]\nListenStream=/run/app.sock\n[Install]\nWantedBy=idle.target\n' >$lib/app.socket
  target: app; printf '[Unit]\nWants=app.service\nAfter=app.service\n' >$lib/app.target
  template: unit $lib/app@.service WantedBy=idle.target
  instance: unit $lib/app@.service WantedBy=idle.target; ctl enable app@one; ctl start app@one
  generated: ""
  generated-enabled: ln -s ../init.d/appd /etc/rc2.d/S01appd; ln -s ../init.d/appd /etc/rc5.d/S01appd
  transient: systemd-run --quiet --unit app sleep 999
  failed: app "" "ExecStartPre=/usr/bin/test -e /srv/case/ready"; ! ctl start app 2>/dev/null; touch ready
  broken: app "" ExecStartPre=/bin/false
  activating: app "" "ExecStartPre=/bin/sleep 999"; ctl start --no-block app; until [ "$(systemctl is-active app)" = activating ]; do sleep 0.02; done
  slow: app "" "ExecStartPre=/bin/sleep 999"
  bad-setting: printf '[Service]\nType=simple\n' >$lib/app.service
  open-log: install -m 666 /dev/null log
generate:
  - states: [disabled, enabled-runtime, static, linked, masked, masked-runtime, also, also-enabled, transient, not-found]
    always: {name: [app], enabled: [true]}
  - states: [enabled, enabled-runtime, static, linked, masked, also, also-enabled, transient, not-found]
    always: {name: [app.service], enabled: [false]}
  - states: [running, failed, disabled]
    per_state: 2
    always: {name: [app], state: []}
cases:
  - {state: not-found, args: {}}
  - {state: not-found, args: {name: app}}
  - {state: not-found, args: {name: "", state: started}}
  - {state: not-found, args: {name: app, state: stopped}}
  - {state: not-found, args: {name: app, masked: true}}
  - {state: not-found, args: {name: app, masked: true, enabled: false}}
  - {state: not-found, args: {name: app@.service, masked: true}}
  - {state: not-found, args: {daemon_reexec: true}}
  - {state: not-found, args: {name: sshd, enabled: true, state: started}}
  - {state: running, args: {unit: app}}
  - {state: running, args: {service: app, daemon-reload: true, state: stopped, enabled: false, masked: true}}
  - {state: running, args: {name: "app*", state: stopped}}
  - {state: running, args: {name: app, state: restarted}, keywords: {become: true, become_user: ann}}
  - {state: running, args: {name: app, state: restarted, enabled: false}, keywords: {environment: {SYSTEMD_OFFLINE: "1"}}}
  - {state: not-found, args: {name: app, enabled: true}, keywords: {environment: {SYSTEMD_OFFLINE: "1"}}}
  - {state: alias, args: {name: nick, enabled: true, state: started}}
  - {state: alias, args: {name: nick.service, enabled: false}}
  - {state: alias, args: {name: nick, state: restarted}}
  - {state: vendor-alias, args: {name: nick, enabled: true, state: started}}
  - {state: vendor-alias, args: {name: nick, enabled: false}}
  - {state: elsewhere, args: {name: /srv/app.service, enabled: true}}
  - {state: masked, args: {name: app, state: started}}
  - {state: masked, args: {name: app, state: stopped, masked: true}}
  - {state: masked, args: {name: app, masked: false, enabled: true, state: started}}
  - {state: masked, args: {name: app, masked: false, enabled: false}}
  - {state: masked-runtime, args: {name: app, masked: false}}
  - {state: masked-runtime, args: {name: app, masked: true}}
  - {state: only-a-mask, args: {name: app, masked: false, state: stopped}}
  - {state: local-file, args: {name: app, masked: true}}
  - {state: in-the-way, args: {name: app, enabled: true, force: true}}
  - {state: also, args: {name: app.timer, enabled: true, state: started}}
  - {state: socket, args: {name: app.socket, enabled: true, state: started}}
  - {state: target, args: {name: app.target, state: started}}
  - {state: template, args: {name: app@one, enabled: true, state: started}}
  - {state: template, args: {name: app@$USER.service, state: started}}
  - {state: template, args: {name: 'app@a\x2db', state: started}}
  - {state: template, args: {name: app@.service, state: started}}
  - {state: instance, args: {name: app@one.service, enabled: false, state: stopped}}
  - {state: instance, args: {name: app@two, enabled: true}}
  - {state: instance, args: {name: app@.service, enabled: false}}
  - {state: instance, args: {name: app@, masked: true}}
  - {state: generated, args: {name: appd, enabled: true, state: started}}
  - {state: generated-enabled, args: {name: appd.service, enabled: true}}
  - {state: generated-enabled, args: {name: appd, enabled: false}}
  - {state: generated-enabled, args: {name: appd, masked: true, enabled: false}}
  - {state: transient, args: {name: app, state: stopped}}
  - {state: failed, args: {name: app, state: stopped}}
  - {state: broken, args: {name: app, state: started, enabled: true}}
  - {state: activating, args: {name: app, state: started}}
  - {state: activating, args: {name: app, state: stopped}}
  - {state: slow, args: {name: app, state: started, no_block: true}}
  - {state: bad-setting, args: {name: app}}
  - {state: bad-setting, args: {name: app, masked: true}}
  - {state: open-log, args: {name: mine, scope: user, enabled: true, state: started, daemon_reload: true}, keywords: {become: true, become_user: ann}}
  - {state: open-log, args: {name: mine, scope: user, state: started}, keywords: {become: true, become_user: nobody}}
  - {state: not-found, args: {name: mine, scope: global, enabled: true}}
  - {state: not-found, args: {name: app, scope: global, masked: true}}
# Most properties come from the kernel or the clock, so a few stand for all.
ignore: ['^result\.status\.']
expression: >-
  outcome.status | default({}) | dict2items | selectattr('key', 'in', ['Id', 'LoadState', 'ActiveState', 'Type']) | items2dict
