action: ansible.posix.authorized_key
userlands: true
functions: |
  keys() { mkdir -p ~ann/.ssh; printf "$1" >"${2-/home/ann/.ssh/authorized_keys}"; chown -R ann: ~ann; }
setup: |
  useradd -m -u 1500 ann
  mkdir /srv/www /srv/www/moved; printf 'ssh-rsa WEB1 a\r\n\r\n# note\r\nssh-rsa WEB2 b\r\n' | tee /srv/www/keys >/srv/www/moved/index.html
  systemd-run --quiet python3 -m http.server --bind 127.0.0.1 --directory /srv/www 8000
  until curl -so /dev/null 127.0.0.1:8000; do sleep 0.1; done
states:
  absent: ""
  present: keys '# staff\nssh-rsa ONE first\n\nfrom="a,b",no-pty ssh-ed25519 TWO second key\nrubbish\n'
  only-blank: keys 'ssh-rsa ONE first\n\n'
  twice: keys 'ssh-rsa ONE first\nno-pty ssh-rsa ONE first\n'
  spaced: keys 'command="a  b" ssh-rsa ONE\n'
  unended: keys 'ssh-rsa ONE first'
  link: keys 'ssh-rsa ONE first\n' ~ann/real; ln -s ../real ~ann/.ssh/authorized_keys
  linked-folder: keys 'ssh-rsa ONE first\n'; mv ~ann/.ssh ~ann/real; ln -s real ~ann/.ssh
  link-to-secret: keys ''; echo secret >secret; chmod 600 secret; ln -sf /srv/case/secret ~ann/.ssh/authorized_keys
  folder-of-root: mkdir shared; ln -s /srv/case/shared ~ann/.ssh
  elsewhere: mkdir keys; echo 'ssh-rsa ONE first' >keys/ann
generate:
  - states: [absent, present]
    always:
      user: [ann]
      key: [ssh-rsa ONE first, 'no-pty,from="a,b" ssh-ed25519 TWO second key', "ssh-rsa NEW\n# c\nssh-rsa ONE other\n"]
    sometimes:
      state: [absent]
      key_options: ['command="echo a, b",no-pty', ""]
      comment: [mine]
      exclusive: [true]
      manage_dir: [false]
cases:
  - {state: present, args: {user: ann, key: ssh-ed25519 TWO, state: absent}}
  - {state: present, args: {user: ann, key: "", exclusive: true}}
  - {state: present, args: {user: ann, key: rubbish}}
  - {state: present, args: {user: ann, key: ssh-rsa NEW c}, keywords: {become: true, become_user: ann}}
  - {state: absent, args: {user: gone, key: ssh-rsa NEW c}}
  - {state: absent, args: {user: gone, key: ssh-rsa NEW c, path: /srv/case/f}}
  - {state: absent, args: {user: ann, key: "file:/srv/www/keys"}}
  - {state: absent, args: {user: ann, key: "http://127.0.0.1:8000/moved", validate_certs: false}}
  - {state: absent, args: {user: ann, key: "http://127.0.0.1:8000/gone"}}
  - {state: absent, args: {user: ann, key: ssh-rsa NEW c, path: /srv/case/a/b/ann, manage_dir: false}}
  - {state: elsewhere, args: {user: ann, key: ssh-rsa ONE first, path: /srv/case/keys/ann}}
  - {state: elsewhere, args: {user: ann, key: ssh-rsa NEW c, path: /srv/case/keys/ann}}
  - {state: only-blank, args: {user: ann, key: ssh-rsa ONE first, exclusive: true}}
  - {state: twice, args: {user: ann, key: ssh-rsa ONE first, key_options: no-pty}}
  - {state: twice, args: {user: ann, key: ssh-rsa ONE, state: absent}}
  - {state: spaced, args: {user: ann, key: ssh-rsa NEW c}}
  - {state: unended, args: {user: ann, key: ssh-rsa NEW c}}
  - {state: link, args: {user: ann, key: ssh-rsa NEW c}}
  - {state: link, args: {user: ann, key: ssh-rsa NEW c, follow: true}}
  - {state: linked-folder, args: {user: ann, key: ssh-rsa NEW c}}
  - {state: link-to-secret, args: {user: ann, key: ssh-rsa NEW c}}
  - {state: folder-of-root, args: {user: ann, key: ssh-rsa NEW c}}
except:
  - {at: ., case: ^link-to-secret, why: Ansible hands the user whatever file the user has linked to.}
  - {at: '^run\.files\.(/home/ann/real|/srv/case/shared)$', got: ^$, case: '^(link |folder-of-root)', why: Ansible hands the user whatever file or folder the user has linked to.}
  - {at: '^run\.files\..*keys$', case: ^spaced, why: Ansible alters the quoted command of another key.}
