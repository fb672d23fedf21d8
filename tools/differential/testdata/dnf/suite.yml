action: ansible.builtin.dnf
functions: |
  have() { rpm -i --force-debian $(printf '/srv/repo/main/%s.rpm ' "$@"); }
setup: |
  apt-get -qq install --no-install-recommends dnf rpm createrepo-c >/dev/null 2>&1
  bash /run/suite/build.sh
  systemd-run -q python3 -m http.server -b 127.0.0.1 -d /srv/repo/loose 8000
  until curl -so /dev/null 127.0.0.1:8000; do sleep 0.1; done
states:
  absent: ""
  older: have dv-app-1 dv-lib-1 dv-mail-1
  newer: have dv-app-10 dv-lib-1
  provided: have dv-tool-minimal-1 dv-user-1
  with-dependency: dnf -qy --releasever=1 install dv-app
keywords:
  module_defaults: {ansible.builtin.dnf: {use_backend: dnf4, releasever: "1"}}
observe: rpm -qa | sed 's/^gpg-pubkey.*/a key/' | sort
cases:
  - {state: absent, args: {name: "dv-app-2,dv-mta, dv-a-*", use_backend: dnf4, releasever: "1", lock_timeout: 5}}
  - {state: absent, args: {name: [dv-lib, dv-none]}}
  - {state: absent, args: {name: [dv-app, dv-broken, dv-none], skip_broken: true, install_weak_deps: false, nobest: true}}
  - {state: absent, args: {name: dv-lib dv-doc, state: absent}}
  - {state: absent, args: {name: "@DV Group"}}
  - {state: absent, args: {name: dv-extra, enablerepo: "extra,nothing", disablerepo: "*"}}
  - {state: absent, args: {name: dv-extra, enablerepo: [ex*], disablerepo: "*", disable_gpg_check: true, sslverify: false}}
  - {state: absent, args: {name: dv-signed, enablerepo: signed}}
  - {state: absent, args: {name: /srv/repo/loose/dv-loose-1.rpm}}
  - {state: absent, args: {name: "http://127.0.0.1:8000/dv-loose-1.rpm", disable_gpg_check: true, validate_certs: false}}
  - {state: absent, args: {name: dv-lib, download_only: true, download_dir: /srv/case/got}}
  - {state: absent, args: {name: dv-lib, conf_file: /srv/repo/other.conf, disable_excludes: main, cacheonly: true, enable_plugin: a, disable_plugin: b}}
  - {state: absent, args: {name: dv-lib, installroot: /srv/case}}
  - {state: absent, args: {update_cache: true}}
  - {state: older, args: {name: [dv-app, dv-mta, dv-app >= 1, dv-lib.noarch, dv-app-1-1]}}
  - {state: older, args: {name: dv-app >= 2, best: true}}
  - {state: older, args: {name: [dv-app, dv-tool], state: latest}}
  - {state: older, args: {name: [dv-mta, dv-tool], update_only: true}}
  - {state: older, args: {name: "*", state: latest, exclude: dv-app}}
  - {state: older, args: {name: "*", state: latest, security: true, bugfix: true}}
  - {state: older, args: {name: [dv-mta, "dv-l*", dv-none], state: removed}}
  - {state: older, args: {name: /srv/repo/main/dv-app-1.rpm, state: absent}}
  - {state: older, args: {list: dv-mail}}
  - {state: older, args: {list: updates}}
  - {state: older, args: {list: repos}}
  - {state: older, args: {name: dv-app, auto_install_module_deps: false}}
  - {state: newer, args: {name: [dv-app-2, /srv/repo/main/dv-app-1.rpm]}}
  - {state: newer, args: {name: dv-app-2, allow_downgrade: true}}
  - {state: provided, args: {name: dv-tool, state: absent}}
  - {state: provided, args: {name: dv-tool, allowerasing: true}}
  - {state: with-dependency, args: {name: dv-app, autoremove: true}}
  - {state: with-dependency, args: {name: dv-app, state: absent}}
  - {state: with-dependency, args: {name: dv-doc, state: present, autoremove: true}}
ignore: ['^files\./srv/repo/', '^files\.(/srv/case)?/var(/(lib/(rpm|dnf)|cache/dnf|log)|$|/(lib|cache)$)', '^files\./srv/case/(run|etc)', ^files\./root/\.gnupg]
vary: [^files\./srv/case/got/]
unordered: [^result\.results$]
scrub:
  - {text: 'Installed /\S*tmp\S*', with: Installed STAGED}
except:
  - {at: ^check\.status$, got: checking of packages via GPG keys, why: Ansible's check mode does not foresee that the signature will be refused}
  - {at: result\.rc$, got: ^1$, want: ^$, case: 'extra,nothing|loose', why: Ansible leaves rc out of this one failure}
  - {at: result\.results$, case: '@DV Group', why: Ansible adds that the group was installed even when nothing changed}
  - {at: \.status$, case: auto_install_module_deps, got: ^ok$, why: only Ansible's module for dnf 5 takes this argument and drover has one action for both}
  - {at: result\.results$, want: filtered out by exclude, why: Ansible blames an exclusion that does not exist}
