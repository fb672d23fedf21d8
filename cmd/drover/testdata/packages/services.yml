- hosts: localhost
  gather_facts: false
  ignore_errors: true
  tasks:
    - name: changed - a script and a unit
      shell: |
        rm /etc/init.d/*
        cat >/etc/init.d/dv <<'END'
        #!/bin/sh
        ### BEGIN INIT INFO
        # Provides: dv
        # Required-Start:
        # Required-Stop:
        # Default-Start: 2 3 4 5
        # Default-Stop: 0 1 6
        ### END INIT INFO
        [ "$1" = status ] || echo "$*" >>/run/dv.log
        case $1 in
        start) touch /run/dv;;
        stop) rm /run/dv;;
        status) [ -e /run/dv ] && echo running || exit 3;;
        esac
        END
        chmod +x /etc/init.d/dv
        printf '[Service]\nExecStart=/bin/true\n[Install]\nWantedBy=multi-user.target\n' >/lib/systemd/system/dv-unit.service
    - {name: changed - only a check, service: {name: dv, state: started}, check_mode: true}
    - {name: changed - start, service: {name: dv, state: started, enabled: true, args: -x}, register: started}
    - {name: ok - started, service: {name: dv, state: started, enabled: true}}
    - {name: ok - facts, service_facts: {}}
    - {name: changed - reload, service: {name: dv, state: reloaded}}
    - {name: changed - stop, service: {name: dv, state: stopped, enabled: false}}
    - {name: ok - stopped, service: {name: dv, state: stopped, enabled: false}}
    - {name: changed - restart what is down, service: {name: dv, state: restarted}, register: restarted}
    - {name: changed - no such process, service: {name: dv, state: started, pattern: no-such-daemon}}
    - {name: failed - no such service, service: {name: dv-none, state: started}, register: unknown}
    - {name: failed - an argument of systemd, service: {name: dv, state: started, daemon_reload: true}}

    - {name: ok - daemon_reload, systemd: {daemon_reload: true}}
    - {name: changed - enable, systemd: {name: dv-unit, enabled: true, state: started}, register: offline}
    - {name: ok - enabled, service: {name: dv-unit, enabled: true, use: systemd, daemon_reload: true}}
    - {name: changed - mask, systemd_service: {name: dv-unit, masked: true}}
    - {name: ok - masked, systemd: {name: dv-unit, masked: true}}
    - {name: changed - unmask and disable, systemd: {name: dv-unit, masked: false, enabled: false}}
    - {name: ok - disabled, systemd: {name: dv-unit, enabled: false}}
    - {name: failed - no such unit, systemd: {name: dv-none, enabled: true}}
    - {name: changed - a script through systemd, systemd: {name: dv, enabled: true}}
    - {name: ok - the script is enabled, systemd: {name: dv, enabled: true}}
    - name: ok - results
      assert:
        that:
          - started.name == 'dv' and started.state == 'started' and started.enabled
          - restarted.state == 'started' and offline.state == 'started' and offline.status == {}
          - unknown.msg.startswith('Could not find the requested service dv-none')
          - "ansible_facts.services == {'dv': {'name': 'dv', 'source': 'sysv', 'state': 'running'}}"
          - lookup('file', '/run/dv.log').splitlines() == ['start -x', 'reload', 'stop', 'stop', 'start', 'start']
