action: ansible.builtin.get_url
userlands: true
borrow: [uri/site.py, uri/servers.sh]
setup: . /run/suite/servers.sh
states:
  absent: ""
  old: echo old >f; chown nobody f; chmod 640 f; touch -d 1999-01-01 f
  newer: echo newer >f; touch -d 2020-01-01 f
  same: echo payload >f; touch -d 1999-01-01 f
  link: echo old >real; chmod 750 real; touch -d 1999-01-01 real; ln -s real f
  link-to-same: echo payload >real; touch -d 1999-01-01 real; ln -s real f
  dangling-link: ln -s nowhere f
  directory: mkdir f
  not-writable: chmod 777 .; echo old >f; touch -d 1999-01-01 f
vary: [^result.elapsed$, ^result.src$]
on_failure: [^result\.(status_code|response)$]
generate:
  - chance: 0.3
    always:
      url: ["http://localhost/file"]
      dest: [/srv/case/f]
    sometimes:
      checksum: ["sha256:{{ 'payload\n' | hash('sha256') | upper }}", "md5:00"]
      force: [true]
      backup: [true]
      mode: ["0600"]
      owner: [daemon]
      group: [adm]
    states: [absent, old, newer, same, link, link-to-same, dangling-link, directory]
cases:
  - {state: newer, args: {url: "http://localhost/file", dest: /srv/case/f, mode: "0600", attributes: "-i"}}
  - {state: same, args: {url: "http://localhost/file", dest: /srv/case/f, mode: "0600", checksum: "sha256:http://localhost/sums"}}
  - {state: link-to-same, args: {url: "http://localhost/file", dest: /srv/case/f, mode: "0600", owner: daemon, checksum: "sha256:http://localhost/sum"}}
  - {state: link-to-same, args: {url: "http://localhost/file", dest: /srv/case/f, mode: "0600", owner: daemon}}
  - {state: newer, args: {url: "http://localhost/file?x=1", dest: /srv/case/f, checksum: "sha256:http://localhost/bsd-sums", tmp_dest: /srv/case}}
  - {state: absent, args: {url: "http://localhost/file2", dest: /srv/case/f, checksum: "sha256:http://localhost/sums"}}
  - {state: absent, args: {url: "http://localhost/file", dest: /srv/case/f, checksum: "sha3_256:{{ 'payload\n' | hash('sha3_256') }}"}}
  - {state: absent, args: {url: "http://localhost/file", dest: /srv/case/f, checksum: "blake2b:{{ 'payload\n' | hash('blake2b') }}"}}
  - {state: absent, args: {url: "http://localhost/file", dest: /srv/case/f, tmp_dest: /no/such/dir}}
  - {state: absent, args: {url: "http://localhost/file", dest: /srv/case/no/f}}
  - {state: not-writable, args: {url: "http://localhost/file", dest: /srv/case/f}, keywords: {become: true, become_user: nobody}}
  - {state: not-writable, args: {url: "http://localhost/file", dest: /srv/case/g, seuser: a, serole: b, setype: c, selevel: d, unsafe_writes: true}, keywords: {become: true, become_user: nobody}}
  - {state: directory, args: {url: "http://localhost/named", dest: /srv/case/f/}}
  - {state: directory, args: {url: "http://localhost/to/302?/file/a%2520b", dest: /srv/case/f}}
  - {state: directory, args: {url: "http://localhost/file/", dest: /srv/case/f}}
  - {state: old, args: {url: "http://localhost/absent", dest: /srv/case/f}}
  - {state: old, args: {url: "http://localhost/empty", dest: /srv/case/f}}
  - {state: old, args: {url: "http://localhost/cut", dest: /srv/case/f, timeout: 5}}
  - {state: old, args: {url: "http://localhost:1/", dest: /srv/case/f}}
  - {state: absent, args: {url: "http://localhost/packed", dest: /srv/case/f}}
  - {state: absent, args: {url: "http://localhost/packed", dest: /srv/case/f, decompress: false}}
  - {state: absent, args: {url: "http://localhost/to/302?/echo", dest: /srv/case/f, force: true, http_agent: mine, headers: {A: a, B: b}, unredirected_headers: [A], use_netrc: false}}
  - {state: absent, args: {url: "http://me:s3cre%74@localhost/basic", dest: /srv/case/f, use_gssapi: false}}
  - {state: absent, args: {url: "http://localhost/basic", dest: /srv/case/f, username: me, password: s3cret, force_basic_auth: true, use_proxy: false}}
  - {state: absent, args: {url: "https://127.0.0.1:8444/cipher", dest: /srv/case/f, force: true, validate_certs: false, ciphers: [ECDHE-ECDSA-AES128-SHA256], client_cert: /run/site/private-client.pem, client_key: /run/site/client.key}}
  - {state: absent, args: {url: "file:///run/site/ftp/fil%65", dest: /srv/case/f}}
  - {state: directory, args: {url: "file:/run/site/ftp/file", dest: /srv/case/f}}
  - {state: old, args: {url: "file:///no/such/file", dest: /srv/case/f}}
  - {state: newer, args: {url: "ftp://localhost/file", dest: /srv/case/f, username: other, password: unused}}
  - {state: absent, args: {url: "ftp://me:s3cret@localhost:2121/file", dest: /srv/case/f}}
  - {state: old, args: {url: "ftp://localhost/none", dest: /srv/case/f}}
  - {state: absent, args: {url: "ftp://me:s3cret@localhost:2121/file", dest: /srv/case/f}, keywords: {environment: {PATH: /run/site/no-curl}}}
  - {state: old, args: {url: "http://localhost/to/302?/file", dest: /srv/case/f}, keywords: {environment: {PATH: /run/site/no-curl}}}
except:
  - {at: '^check.result.(checksum_src|msg)$', case: /to/302, why: "In check mode, Ansible's HEAD turns into a download at a redirect"}
