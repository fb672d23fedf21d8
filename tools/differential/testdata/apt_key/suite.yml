action: ansible.builtin.apt_key
setup: |
  rm /etc/apt/trusted.gpg.d/*
  mkdir -p /srv/www/pks /root/.gnupg
  cp /run/suite/files/*.asc /srv/www
  cd /srv/www
  for key in one two old; do gpg --dearmor <$key.asc >$key.gpg; done
  cat one.asc two.asc >both.asc
  cp one.asc pks/lookup
  systemd-run -q python3 -m http.server -b 127.0.0.1 -d /srv/www 8000
  until curl -so /dev/null 127.0.0.1:8000; do sleep 0.1; done
states:
  absent: ""
  trusted: cp /srv/www/one.gpg /etc/apt/trusted.gpg
  in-a-part: cp /srv/www/one.gpg /srv/www/two.asc /etc/apt/trusted.gpg.d
  expired: cp /srv/www/old.gpg /etc/apt/trusted.gpg
  own-keyring: cat /srv/www/one.gpg /srv/www/two.gpg >ring.gpg
cases:
  - {state: absent, args: {data: "{{ lookup('file', 'one.asc') }}"}}
  - {state: absent, args: {file: /srv/www/both.asc}}
  - {state: absent, args: {url: "http://127.0.0.1:8000/one.gpg", validate_certs: false}}
  - {state: absent, args: {url: "http://127.0.0.1:8000/none.asc"}}
  - {state: absent, args: {file: /srv/www/one.asc, keyring: /srv/case/ring.gpg}}
  - {state: absent, args: {file: /srv/www/one.asc, id: 1B3F6046B9BAA5C54A09E87DD6131E7E5D4D6443}}
  - {state: absent, args: {id: "0x53405115D0FF30AD", keyserver: "hkp://127.0.0.1:8000"}}
  - {state: trusted, args: {id: "d0ff30ad", url: "http://127.0.0.1:8000/none.asc"}}
  - {state: trusted, args: {file: /srv/www/one.gpg, state: absent}}
  - {state: in-a-part, args: {id: 1B3F6046B9BAA5C54A09E87DD6131E7E5D4D6443, state: absent}}
  - {state: expired, args: {id: A316AE85A230B5C678DAD51AADDB8B26DD985415, state: absent}}
  - {state: own-keyring, args: {id: 1B3F6046B9BAA5C54A09E87DD6131E7E5D4D6443, keyring: /srv/case/ring.gpg, state: absent}}
ignore: ['^files\./root/\.gnupg']
