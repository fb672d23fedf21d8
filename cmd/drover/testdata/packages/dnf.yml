- hosts: localhost
  gather_facts: false
  ignore_errors: true
  module_defaults:
    dnf: {use_backend: dnf4, releasever: '1', disable_gpg_check: true}
  tasks:
    - name: changed - build a repository
      shell: |
        set -e; mkdir -p /srv/rpms /etc/rpm /etc/yum.repos.d; cd /srv
        rm -f /usr/lib/rpm/macros.d/*; echo '%_dbpath /var/lib/rpm' >/etc/rpm/macros; rpm --initdb
        rpm() {
          printf 'Name: %s\nVersion: %s\nRelease: 1\nSummary: test\nLicense: none\nBuildArch: noarch\n%s\n%%description\n%%files\n' "$@" >spec
          rpmbuild --quiet -bb --define '_rpmdir /srv/rpms' spec
        }
        rpm dv-app 1 'Requires: dv-lib'; rpm dv-app 2 'Requires: dv-lib'; rpm dv-lib 1 ''; rpm dv-mail 1 'Provides: dv-mta'
        createrepo_c -q rpms
    - name: changed - add it
      yum_repository: &repository {name: dv, description: Test, baseurl: ['file:///srv/rpms', 'file:///srv/rpms/'], gpgcheck: false, exclude: [a, b]}
    - {name: ok - added, yum_repository: *repository}
    - {name: changed - only a check, dnf: {name: dv-app}, check_mode: true}
    - {name: changed - a version, dnf: {name: [dv-app-1, dv-mta]}, register: installed}
    - {name: ok - again, dnf: {name: 'dv-app,dv-mta,dv-app >= 1'}}
    - {name: failed - no such package, dnf: {name: dv-none}}
    - {name: changed - latest, dnf: {name: dv-app, state: latest}, register: upgraded}
    - {name: ok - everything is the latest, dnf: {name: '*', state: latest}}
    - {name: ok - a newer version will do, dnf: {name: dv-app-1}}
    - {name: changed - a downgrade, dnf: {name: dv-app-1, allow_downgrade: true}}
    - {name: ok - a file that is installed, dnf: {name: /srv/rpms/noarch/dv-lib-1-1.noarch.rpm}}
    - {name: changed - remove, dnf: {name: ['dv-a*', dv-none], state: absent}, register: removed}
    - {name: ok - removed, dnf: {name: 'dv-a*', state: absent}}
    - {name: changed - autoremove, dnf: {autoremove: true}}
    - {name: ok - facts, package_facts: {manager: rpm}}
    - name: ok - results
      assert:
        that:
          - "installed.results | sort == ['Installed: dv-app-1-1.noarch', 'Installed: dv-lib-1-1.noarch', 'Installed: dv-mail-1-1.noarch']"
          - "upgraded.results == ['Installed: dv-app-2-1.noarch', 'Removed: dv-app-1-1.noarch']"
          - "'Removed: dv-app-1-1.noarch' in removed.results"
          - "ansible_facts.packages == {'dv-mail': [{'name': 'dv-mail', 'version': '1', 'release': '1', 'epoch': None, 'arch': 'noarch', 'source': 'rpm'}]}"
          - lookup('file', '/etc/yum.repos.d/dv.repo') == section
      vars:
        section: "[dv]\nbaseurl = file:///srv/rpms\n\tfile:///srv/rpms/\nexclude = a b\ngpgcheck = 0\nname = Test"
    - {name: changed - remove the repository, yum_repository: {name: dv, state: absent}}
