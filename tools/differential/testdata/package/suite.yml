action: ansible.builtin.package
setup: |
  mkdir /srv/repo
  for name in dv-app dv-doc; do
    mkdir -p /run/$name/DEBIAN
    printf 'Package: %s\nVersion: 1\nArchitecture: all\nMaintainer: x\nDescription: x\nRecommends: dv-doc\n' $name >/run/$name/DEBIAN/control
    dpkg-deb -b /run/$name /srv/repo
  done
  (cd /srv/repo; apt-ftparchive packages . >Packages)
  echo 'deb [trusted=yes] file:/srv/repo ./' >/etc/apt/sources.list
  rm /etc/apt/apt.conf.d/70debconf
  apt-get -qq update
states:
  absent: ""
  installed: dpkg -i /srv/repo/*.deb
observe: dpkg --get-selections | grep ^dv- || true
cases:
  - {state: absent, args: {name: dv-app, state: present}}
  - {state: absent, args: {pkg: [dv-app], install_recommends: false, use: ansible.builtin.apt}}
  - {state: absent, args: {name: dv-app}, keywords: {module_defaults: {ansible.builtin.apt: {install_recommends: false}}}}
  - {state: absent, args: {name: dv-app, enablerepo: x}}
  - {state: absent, args: {name: dv-app}, keywords: {vars: {ansible_package_use: nothing}}}
  - {state: installed, args: {name: "dv-app,dv-doc", state: absent, use: apt}}
ignore: [^files\./var/(lib|cache)/(dpkg|apt)/]
vary: ['^result\.(cache_update_time|stdout|stdout_lines)$']
