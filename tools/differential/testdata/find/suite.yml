action: ansible.builtin.find
userlands: true
setup: |
  mkdir -p t/sub/deep t/.hid t/shut out
  printf 'one\r\nport 22\r\n' >t/a.log; printf 'port\n80' >t/sub/b.log; : >t/sub/deep/empty.txt; echo port >t/.hid/c.log; echo x >t/.dot
  head -c 2048 /dev/zero >'t/big [1].bin'; printf 'caf\xe9\n' >out/latin.txt; echo port >t/shut/d.log; echo port >t/secret.txt
  ln -s a.log t/link.log; ln -s ../out t/linked; ln -s nowhere t/dangling
  chmod 700 t/shut; chmod 600 t/secret.txt; chmod 755 t/sub/b.log; chown 4321:4321 t/a.log
  find . -exec touch -h -d 2019-05-05 {} +; touch -d 2001-01-01 t/sub/b.log
states: {tree: ""}
generate:
  - chance: 0.15
    always: {paths: [/srv/case/t], recurse: [true]}
    sometimes:
      file_type: [any, directory, link]
      patterns: ["*.log,*.txt", ["big [[]*", "[!a-c]*"]]
      excludes: ["a*"]
      hidden: [true]
      depth: [1, 2]
      size: [1k, "-7"]
      age: [1000w, -1000w]
      mode: ["0644", "u=rwx,go=rx"]
      follow: [true]
      get_checksum: [true]
cases:
  - {args: {paths: /srv/case/t}}
  - {args: {paths: [/srv/case/t/./sub//, /srv/case/missing, /srv/case/t/a.log, /srv/case/t/linked]}}
  - {args: {paths: /srv/case/t, recurse: true, contains: 'port \d+$'}}
  - {args: {paths: /srv/case/t, recurse: true, contains: 't\n8', read_whole_file: true}}
  - {args: {paths: /srv/case/t/sub, recurse: true, contains: ""}}
  - {args: {paths: /srv/case/out, contains: café, encoding: latin-1}}
  - {args: {paths: /srv/case/out, contains: nowhere, encoding: utf-8}}
  - {args: {paths: /srv/case/out, contains: caf}}
  - {args: {paths: /srv/case/t, recurse: true, use_regex: true, patterns: ['[ab]\.'], excludes: [b]}}
  - {args: {paths: /srv/case/t, recurse: true, mode: "0011", exact_mode: false}}
  - {args: {paths: /srv/case/t, patterns: a.log, limit: 1, recurse: true, get_checksum: true, checksum_algorithm: sha256}}
  - {args: {paths: /srv/case/t, patterns: a.log, age: -1000w, age_stamp: ctime}}
  - {args: {paths: /srv/case/t, recurse: true, contains: port}, keywords: &nobody {become: true, become_user: nobody}}
  - {args: {paths: /srv/case/t/shut}, keywords: *nobody}
vary: ['^result\.files\.\*\.(atime|ctime|inode|dev)$']
unordered: ['^result\.files$']
except:
  - {at: 'result\.(files|matched|msg|skipped_paths)', case: '"contains":"caf"', why: "at a file that is not UTF-8, Ansible gives up the whole search and says ok"}
