- hosts: localhost
  gather_facts: false
  ignore_errors: true
  tasks:
    - {name: changed - build the repository, script: debs.sh}
    - {name: failed - no lists yet, apt: {name: dv-app}, register: unknown}
    - {name: changed - stale lists, apt: {cache_valid_time: 3600}, register: updated}
    - {name: ok - fresh lists, apt: {update_cache: true, cache_valid_time: 3600}}
    - {name: changed - only a check, apt: {name: dv-app}, check_mode: true, diff: true, register: checked}
    - {name: changed - a version, apt: {name: 'dv-app=1.9*,dv-mail=1.0', install_recommends: false, policy_rc_d: 7}}
    - {name: ok - the policy held and is back, shell: 'grep -x 7 /srv/policy && grep 101 /usr/sbin/policy-rc.d', changed_when: false}
    - {name: ok - again, package: {pkg: [dv-app, 'dv-app>=1.2', 'dv-app:all'], state: present}}
    - {name: ok - a virtual package and a dependency, apt: {name: [dv-mta, dv-lib]}}
    - {name: ok - the dependency is kept now, shell: 'apt-mark showmanual dv-lib | grep .', changed_when: false}
    - {name: ok - only_upgrade, apt: {name: dv-extra, state: latest, only_upgrade: true}}
    - {name: failed - no such version, apt: {name: dv-app=3}}
    - {name: changed - hold, dpkg_selections: {name: dv-mail, selection: hold}}
    - {name: ok - held, dpkg_selections: {name: dv-mail, selection: hold}}
    - {name: changed - latest, apt: {name: dv-app, state: latest, install_recommends: false}}
    - {name: ok - latest again, apt: {name: dv-app, state: latest}}
    - {name: failed - a downgrade, apt: {name: dv-app=1.9-1}}
    - {name: changed - an allowed downgrade, apt: {name: dv-app=1.9-1, allow_downgrade: true, install_recommends: false}}
    - {name: changed - upgrade, apt: {upgrade: yes}}
    - {name: ok - nothing to upgrade, apt: {name: '*', state: latest}}
    - {name: changed - a file, apt: {deb: /srv/loose/dv-loose_2.0.deb}}
    - {name: ok - the same from a URL, apt: {deb: 'file:///srv/loose/dv-loose_2.0.deb'}}
    - {name: failed - an older file, apt: {deb: /srv/loose/dv-loose_1.0.deb}}
    - {name: ok - facts, package_facts: {}}
    - {name: ok - facts past a missing manager, package_facts: {manager: [pacman, apt]}, register: second}
    - name: ok - results
      assert:
        that:
          - unknown.msg.startswith("No package matching 'dv-app' is available")
          - second.warnings[0] is search('pacman was not usable')
          - updated.cache_updated and updated.cache_update_time > 0
          - "'dv-app dv-extra dv-lib' in checked.diff.prepared"
          - ansible_facts.packages['dv-app'][0].version == '1.10-1'
          - ansible_facts.packages['dv-mail'][0].version == '1.0'
          - ansible_facts.packages['dv-extra'][0].category == 'misc'
    - {name: changed - remove, apt: {name: ['dv-a*', dv-loose, dv-nothing], state: absent}}
    - {name: ok - removed, apt: {name: dv-app, state: absent}}
    - {name: changed - purge, apt: {name: dv-app, state: absent, purge: true}}
    - {name: changed - autoremove, apt: {autoremove: true, purge: true}}
    - {name: ok - nothing to autoremove, apt: {autoremove: true}}
    - {name: ok - nothing to autoclean, apt: {autoclean: true}}
    - name: ok - what is left
      shell: test "$(cd /etc && echo dv-*)" = 'dv-lib.conf dv-loose.conf dv-mail.conf'
      changed_when: false
    - {name: changed - a wildcard, apt: {name: 'dv-ap*', install_recommends: false}}
    - {name: failed - a wildcard that finds nothing, apt: {name: 'dv-z*'}}
    - {name: changed - break a dependency, command: dpkg --force-depends -r dv-lib}
    - {name: changed - repair it, apt: {state: fixed}}
    - {name: ok - repaired, apt: {name: dv-lib}}
    - {name: changed - clean, apt: {clean: true}}
    - {name: failed - an argument of another manager, package: {name: dv-lib, state: present, enablerepo: x}}
