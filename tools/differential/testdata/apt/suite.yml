action: ansible.builtin.apt
functions: |
  have() { for name; do shift; set -- "$@" /srv/*/"$name"*.deb /srv/repo/*/"$name"*.deb; done; dpkg -i $(ls "$@" 2>/dev/null); }
  auto() { apt-mark auto "$@"; }
  old() { have dv-lib dv-app_1.0; }
  upgradable() { have dv-grow_1.0 dv-swap_1.0 dv-web; }
  stamp=/var/lib/apt/periodic/update-success-stamp
setup: |
  rm /etc/apt/apt.conf.d/70debconf
  apt-get -qq install --no-install-recommends aptitude >/dev/null
  mv /usr/bin/aptitude /srv/aptitude
  rm /var/lib/apt/extended_states
  apt-get clean
  bash /run/suite/build.sh
  install -D /dev/null $stamp
  touch -d 2001-01-01 $stamp
  systemd-run -q python3 -m http.server -b 127.0.0.1 -d /srv/loose 8000
  until curl -so /dev/null 127.0.0.1:8000; do sleep 0.1; done
states:
  absent: ""
  older: old
  installed: have dv-lib dv-app_2.0 dv-user
  held: old; apt-mark hold dv-app
  automatic: old; auto dv-app dv-lib
  orphan: have dv-lib dv-doc dv-app_1.0; auto dv-doc dv-lib; dpkg -r dv-app; cp /srv/loose/dv-loose_1.0_all.deb /var/cache/apt/archives
  needed: old; auto dv-lib
  config-files: old; dpkg -r dv-app
  changed-conffile: old; echo mine >/etc/dv-app.all.conf
  half-configured: touch fail; have dv-service || rm fail started
  failing: touch fail
  own-policy: printf '#!/bin/sh\nexit 104\n' | install /dev/stdin /usr/sbin/policy-rc.d
  broken: old; dpkg --force-depends -r dv-lib
  provider: have dv-mail; auto dv-mail
  pinned-down: |
    have dv-lib dv-app_2.0
    printf 'Package: dv-app\nPin: version 1.1\nPin-Priority: 1001\n' >/etc/apt/preferences.d/app
  foreign: have dv-arch
  upgradable: upgradable
  upgradable-held: upgradable; apt-mark hold dv-grow
  aptitude: upgradable; ln -s /srv/aptitude /usr/bin/aptitude
  stale-lists: rm $stamp /var/lib/apt/lists/*main*; touch -d 2001-01-01 /var/lib/apt/lists
  dead-source: echo 'deb [trusted=yes] http://127.0.0.1:9 ./' >/etc/apt/sources.list.d/dead.list
  unsigned: sed -i 's/trusted=yes/allow-insecure=yes/' /etc/apt/sources.list
  loose-older: have dv-loose_1.0 dv-pinned
  loose-newer: have dv-lib dv-mail dv-loose_2.0
observe: |
  dpkg-query -W -f '${Package}:${Architecture} ${Version} ${Status}\n' | grep -v '^[^d].* install ok installed$'
  awk '/^Package/ { name = $2 } /^Auto-Installed: 1/ { print name, "is automatic" }' /var/lib/apt/extended_states 2>/dev/null | sort
cases:
  - {state: absent, args: {name: dv-app}, keywords: {diff: true}}
  - {state: absent, args: {pkg: "dv-app=1.*, dv-mta", install_recommends: false, auto_install_module_deps: false}}
  - {state: absent, args: {name: [dv-lib, dv-none]}}
  - {state: absent, args: {name: dv-app=9}}
  - {state: absent, args: {name: dv-app>=9}}
  - {state: absent, args: {name: dv-app, default_release: extra}}
  - {state: absent, args: {name: "dv-[lm]*"}}
  - {state: absent, args: {name: "dv-arch:s390x"}}
  - {state: absent, args: {name: dv-daemon}}
  - {state: absent, args: {name: dv-source, state: build-dep}}
  - {state: absent, args: {name: dv-service, policy_rc_d: 101, lock_timeout: 5}}
  - {state: absent, args: {name: []}}
  - {state: absent, args: {name: ["*", dv-lib]}}
  - {state: absent, args: {name: "dv-z*", state: absent}}
  - {state: own-policy, args: {name: dv-service, policy_rc_d: 0}}
  - {state: failing, args: {name: dv-service, policy_rc_d: 101}}
  - {state: unsigned, args: {name: dv-lib}}
  - {state: unsigned, args: {name: dv-lib, allow_unauthenticated: true}}
  - {state: older, args: {name: dv-app=1.*}}
  - {state: older, args: {name: [dv-app>=1.1, dv-lib>=0.5]}}
  - {state: older, args: {name: [dv-app, dv-web], state: latest, only_upgrade: true}}
  - {state: older, args: {name: dv-rival, fail_on_autoremove: true}}
  - {state: older, args: {name: dv-app=2.0, state: absent}}
  - {state: older, args: {name: "*", state: absent}}
  - {state: needed, args: {name: dv-rival, autoremove: true, purge: true}}
  - {state: needed, args: {name: "dv-a*", state: absent, autoremove: true, purge: true}, keywords: {diff: true}}
  - {state: installed, args: {name: dv-app=1.0}}
  - {state: installed, args: {name: dv-app=1.0, allow_downgrade: true}}
  - {state: installed, args: {name: dv-app, state: absent, fail_on_autoremove: true}}
  - {state: pinned-down, args: {name: dv-app, state: latest, force: true}}
  - {state: held, args: {name: dv-app, state: latest}}
  - {state: held, args: {name: dv-app, state: latest, allow_change_held_packages: true}}
  - {state: held, args: {name: dv-app, state: absent, allow_change_held_packages: true}}
  - {state: automatic, args: {name: dv-lib}}
  - {state: config-files, args: {name: dv-app, state: absent}}
  - {state: config-files, args: {name: dv-app, state: absent, purge: true}}
  - {state: config-files, args: {name: dv-app=1.0}}
  - {state: changed-conffile, args: {name: dv-app, state: latest}}
  - {state: changed-conffile, args: {name: dv-app, state: latest, dpkg_options: force-confnew}}
  - {state: half-configured, args: {name: dv-service}}
  - {state: half-configured, args: {name: dv-service, state: absent}}
  - {state: broken, args: {state: fixed}}
  - {state: broken, args: {name: dv-app=1.1, state: fixed}}
  - {state: provider, args: {name: dv-mta, state: latest}}
  - {state: provider, args: {name: dv-daemon}}
  - {state: provider, args: {name: dv-mta, state: absent}}
  - {state: foreign, args: {name: "dv-ar*:s390x", state: absent}}

  - {state: upgradable, args: {upgrade: "yes", install_recommends: false}}
  - {state: upgradable, args: {upgrade: dist}, keywords: {diff: true}}
  - {state: upgradable, args: {upgrade: full, fail_on_autoremove: true}}
  - {state: upgradable-held, args: {name: "*", state: latest, allow_change_held_packages: true}}
  - {state: aptitude, args: {upgrade: safe}}
  - {state: aptitude, args: {upgrade: full, force_apt_get: true}}
  - {state: orphan, args: {autoremove: true, purge: true}}
  - {state: orphan, args: {autoremove: true, autoclean: true}}
  - {state: orphan, args: {autoremove: true, update_cache: true}}
  - {state: orphan, args: {clean: true, autoremove: true}}
  - {state: orphan, args: {clean: true, name: dv-lib}}
  - {state: orphan, args: {autoclean: true, name: dv-lib}}
  - {state: orphan, args: {autoremove: true, name: dv-none, state: absent}}
  - {state: stale-lists, args: {cache_valid_time: 3600}}
  - {state: stale-lists, args: {name: dv-lib, update_cache: true, cache_valid_time: 3600}}
  - {state: dead-source, args: {update_cache: true, update_cache_retries: 1, update_cache_retry_max_delay: 0}}

  - {state: absent, args: {deb: /srv/loose/dv-loose_2.0_all.deb}}
  - {state: absent, args: {deb: /srv/loose/dv-loose_2.0_all.deb, install_recommends: true}}
  - {state: absent, args: {deb: "http://127.0.0.1:8000/dv-loose_1.0_all.deb"}}
  - {state: absent, args: {deb: "/srv/loose/dv-loose_1.0_all.deb,/srv/repo/main/dv-service_1.0_all.deb", policy_rc_d: 101}}
  - {state: absent, args: {deb: /srv/loose/dv-needy_1.0_all.deb}}
  - {state: absent, args: {deb: /srv/loose/dv-needy_1.0_all.deb, force: true}}
  - {state: absent, args: {deb: /srv/loose/dv-alien_1.0_s390x.deb}}
  - {state: absent, args: {deb: /srv/loose/none.deb}}
  - {state: older, args: {deb: /srv/loose/dv-newer_1.0_all.deb}}
  - {state: installed, args: {deb: /srv/loose/dv-clash_1.0_all.deb}}
  - {state: installed, args: {deb: /srv/loose/dv-heir_1.0_all.deb}}
  - {state: held, args: {deb: /srv/repo/main/dv-app_1.1_all.deb}}
  - {state: half-configured, args: {deb: /srv/repo/main/dv-service_1.0_all.deb}}
  - {state: loose-older, args: {deb: /srv/loose/dv-loose_2.0_all.deb}}
  - {state: loose-newer, args: {deb: /srv/loose/dv-loose_1.0_all.deb}}
  - {state: loose-newer, args: {deb: /srv/loose/dv-loose_1.0_all.deb, allow_downgrade: true}}
ignore:
  - ^files\./var/lib/(dpkg|aptitude|apt/extended_states|apt/lists/(partial|auxfiles|lock))
  - ^files\./var/cache/apt/archives/(lock|partial)
  - ^files\./root/\.aptitude
  - ^result\.std(out|err)_lines$
vary: [^result\.cache_update_time$, ^files\./var/lib/apt/lists/]
scrub:
  - {text: '\(Reading database [^\n]*', with: (Reading database)}
  - {text: '\d[\d.,]* k?B\b', with: SIZE}
  - {text: 'Preparing to unpack \S+', with: Preparing to unpack FILE}
  - {text: '\b(amd64|arm64)\b', with: NATIVE}
except:
  - {at: ., case: '"dv-app>=9"', why: Ansible installs a version that is older than the task asks for}
  - {at: \.status$, case: '"dv-z\*"', got: ^ok$, why: Ansible fails although nothing that matches is installed}
  - {at: \.status$, case: '^provider .*dv-daemon', got: ^ok$, why: Ansible fails although a provider is installed}
  - {at: ^run\.files\./var/cache/apt/archives/, case: '"clean"', got: absent, want: ^$, why: Ansible has deleted the files in check mode}
