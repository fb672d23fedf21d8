action: ansible.builtin.dpkg_selections
setup: |
  mkdir -p /run/app/DEBIAN /run/app/etc
  touch /run/app/etc/dv.conf
  echo /etc/dv.conf >/run/app/DEBIAN/conffiles
  printf 'Package: dv-app\nVersion: 1\nArchitecture: all\nMaintainer: x\nDescription: x\n' >/run/app/DEBIAN/control
  dpkg-deb -b /run/app
states:
  absent: ""
  installed: dpkg -i /run/app.deb
  held: dpkg -i /run/app.deb; echo dv-app hold | dpkg --set-selections
  config-files: dpkg -i /run/app.deb; dpkg -r dv-app
observe: dpkg --get-selections | grep ^dv- || true
generate:
  - always:
      name: [dv-app]
      selection: []
cases:
  - {state: installed, args: {name: "dv-app:all", selection: hold}}
  - {state: held, args: {name: dv-app, selection: install}}
ignore: [^files\./var/lib/dpkg/]
