action: ansible.builtin.deb822_repository
functions: |
  sources=/etc/apt/sources.list.d/my-repo-1x.sources
setup: |
  apt-get -qq install --no-install-recommends python3-debian >/dev/null
  mkdir /srv/www
  printf -- '-----BEGIN PGP PUBLIC KEY BLOCK-----\n\nbm90IGEga2V5\n-----END PGP PUBLIC KEY BLOCK-----\n' >/srv/www/key
  printf '\x98\x33\x04\xff\x00\n\n' >/srv/www/binary
  systemd-run -q python3 -m http.server -b 127.0.0.1 -d /srv/www 8000
  until curl -so /dev/null 127.0.0.1:8000; do sleep 0.1; done
states:
  absent: ""
  other: "echo 'Types: deb' >$sources; chmod 600 $sources; echo old | tee /etc/apt/keyrings/my-repo-1x.{asc,gpg}"
  no-keyrings: rmdir /etc/apt/keyrings
  link: "echo 'Types: deb' >real; ln -s /srv/case/real $sources"
cases:
  - state: absent
    args:
      name: &name My Repo_1.x
      types: [deb, deb-src]
      uris: [http://a.example, http://b.example]
      suites: stable,testing
      components: [main, contrib]
      architectures: [amd64, i386]
      languages: en
      targets: Contents-deb
      enabled: false
      trusted: "yes"
      allow_insecure: true
      allow_weak: false
      allow_downgrade_to_insecure: true
      by_hash: true
      check_date: false
      check_valid_until: true
      pdiffs: false
      date_max_future: 0
      inrelease_path: a/InRelease
      install_python_debian: true
  - {state: absent, args: {name: *name, components: [], inrelease_path: "", signed_by: ""}}
  - {state: absent, args: {name: *name, uris: "http://a.example\nhttp://b.example\n", mode: "0600"}}
  - {state: absent, args: {name: *name, signed_by: "-----BEGIN PGP PUBLIC KEY BLOCK-----\n\n  bm90\n-----END PGP PUBLIC KEY BLOCK-----\n"}}
  - {state: absent, args: {name: *name, signed_by: /srv/www/key}}
  - {state: absent, args: {name: *name, signed_by: /srv/none.gpg}}
  - {state: absent, args: {name: *name, signed_by: "http://127.0.0.1:8000/none"}}
  - {state: absent, args: {name: *name, state: absent}}
  - {state: no-keyrings, args: {name: *name, signed_by: "http://127.0.0.1:8000/binary"}}
  - {state: other, args: {name: *name, signed_by: "http://127.0.0.1:8000/key"}}
  - {state: other, args: {name: *name, state: absent}}
  - {state: link, args: {name: *name, suites: stable}}
  - {state: link, args: {name: *name, state: absent}}
newer: [include, exclude]
