action: ansible.builtin.package_facts
setup: |
  apt-get -qq install --no-install-recommends rpm python3-rpm pacman-package-manager >/dev/null 2>&1
  deb() {
    mkdir -p /run/$2.$3/{DEBIAN,etc} $1
    touch /run/$2.$3/etc/$2.$3
    echo /etc/$2.$3 >/run/$2.$3/DEBIAN/conffiles
    printf 'Package: %s\nVersion: 1:1.0-1\nArchitecture: %s\nMaintainer: x\nDescription: x\nSection: misc\n' $2 $3 >/run/$2.$3/DEBIAN/control
    dpkg-deb -b /run/$2.$3 $1
  }
  deb /srv/repo dv-app all; deb /srv/repo dv-foreign s390x; deb /srv/repo dv-gone all; deb /srv/loose dv-loose all; deb /srv/loose dv-half all
  cd /srv/repo
  apt-ftparchive packages . | sed 's,^Section: ,&universe/,' >Packages
  { echo 'Origin: Example, Inc'; echo 'Suite: stable'; apt-ftparchive release .; } >../Release
  mv ../Release .
  echo 'deb [trusted=yes] file:/srv/repo ./' >/etc/apt/sources.list
  dpkg --add-architecture s390x
  apt-get -qq update
  dpkg -i /srv/repo/*.deb /srv/loose/dv-loose*
  dpkg -r dv-gone
  dpkg --unpack /srv/loose/dv-half*

  cd /run
  for header in 'Name: dv-app' 'Name: dv-epoch\nEpoch: 2'; do
    printf "$header"'\nVersion: 1\nRelease: 3\nSummary: x\nLicense: x\nBuildArch: noarch\n%%description\n%%files\n' >spec
    rpmbuild --quiet -bb --define '_rpmdir /run/rpms' spec
  done
  rpm -i --force-debian /run/rpms/noarch/*

  for info in 'pkgname = dv-app' 'pkgname = dv-mail\nprovides = dv-mta=1\nprovides = dv-daemon'; do
    printf "$info"'\npkgver = 1:1.0-2\narch = any\n' >.PKGINFO
    tar -cf dv.pkg.tar .PKGINFO
    pacman -U --noconfirm dv.pkg.tar
  done
cases:
  - args: {}
  - args: {strategy: all}
  - args: {manager: [DNF, apt]}
  - args: {manager: [portage, pkg, pacman]}
  - args: {manager: [auto, rpm], strategy: first}
  - args: {manager: apk}
  - args: {manager: nothing}
ignore: ['^result\.ansible_facts\.packages\.([^d]|d[^v])', ^files\./var/cache/apt/, ^files\./root/\.rpmdb/]
