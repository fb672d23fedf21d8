action: ansible.builtin.stat
userlands: true
setup: apt-get install -y file
functions: |
  text() { echo text >"$1"; touch -d '2019-05-05 01:02:03.25' "$1"; }
states:
  absent: ""
  present: text f
  nameless-owner: text f; chown 4321:4321 f; chmod 6750 f
  link: text real; ln -s real f; touch -h -d 2019-01-01 f
  link-to-device: ln -s /dev/null f
  dangling-link: ln -s nowhere/../else f; touch -h -d 2019-01-01 f
  loop: ln -s f f; touch -h -d 2019-01-01 f
  hard-link: text f; ln f twin
  folder: mkdir f; chmod 1777 f; touch -d 2019-01-01 f
  pipe: mkfifo f; touch -d 2019-01-01 f
  private: mkdir f; text f/g; text secret; chmod 700 f secret
generate:
  - states: [absent, present, nameless-owner, link, dangling-link, hard-link, folder, pipe]
    always: {path: [/srv/case/f]}
    sometimes:
      follow: [true]
      get_checksum: [false]
      get_mime: [false]
      get_attributes: [false]
      get_selinux_context: [true]
cases:
  - {state: present, args: {path: /srv/case/f, checksum_algorithm: md5}}
  - {state: present, args: {path: /srv/case/./f, checksum_algorithm: sha512}}
  - {state: present, args: {path: /srv/case/f/below/more}}
  - {state: link, args: {path: /srv/case/f, follow: true}}
  - {state: link, args: {path: /srv/case/f/, get_mime: false, get_attributes: false}}
  - {state: dangling-link, args: {path: /srv/case/f, follow: true}}
  - {state: link-to-device, args: {path: /srv/case/f, follow: true}}
  - {state: loop, args: {path: /srv/case/f}}
  - {state: loop, args: {path: /srv/case/f, follow: true}}
  - {state: private, args: {path: /srv/case/secret}, keywords: &nobody {become: true, become_user: nobody}}
  - {state: private, args: {path: /srv/case/f/g}, keywords: *nobody}
vary: ['^result\.stat\.(atime|ctime|inode|dev|blocks|block_size|version)$']
except:
  - {at: 'result\.stat\.disk_usage_bytes$', why: ansible-core has it from 2.21}
  - {at: 'result\.stat\.mtime$', case: ^link-to-device, why: the time of /dev/null is that of the boot}
