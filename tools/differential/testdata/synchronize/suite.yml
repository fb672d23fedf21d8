action: ansible.posix.synchronize
functions: |
  tree() { mkdir -p $1/sub; echo a >$1/a; echo b >$1/sub/b; ln -s a $1/link; chown daemon:adm $1/a; chmod 600 $1/a; find $1 -exec touch -hd 2001-01-01 {} +; }
setup: |
  apt-get -qq install --no-install-recommends rsync
  useradd -m keyed; cp -r /root/.ssh /home/keyed; chown -R keyed /home/keyed
  echo 'keyed ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/keyed
  tree /run/tree
states:
  absent: chmod 777 .
  extra: mkdir to; echo mine >to/keep.db; echo mine >to/extra; echo mine >to/secret; touch -d 2001-01-01 to
  stale: tree to; echo z >to/a; touch -d 2001-01-01 to/a
before:
  # The controller's copy of this folder has the time of the checkout.
  - {raw: "find /run/suite/files /run/suite/loose -exec touch -d 2002-02-02 {} + ; chmod -R u=rwX,go=rX /run/suite/files /run/suite/loose; rm -rf /run/suite/pulled", delegate_to: localhost}
expression: "query('fileglob', '/run/suite/pulled/*') | sort"
scrub: [{text: /usr/bin/, with: ""}]
generate:
  - states: [absent, stale]
    keywords: {delegate_to: vm1}
    chance: 0.2
    always:
      src: [/run/tree/]
      dest: [/srv/case/to]
    sometimes:
      archive: [false]
      recursive: []
      links: [false]
      perms: [false]
      times: [true]
      owner: [false]
      group: [false]
      checksum: [true]
      copy_links: [true]
      existing_only: [true]
      dirs: [true]
cases:
  - {state: absent, args: {src: site, dest: /srv/case/to, compress: false, partial: true, rsync_timeout: 60, dest_port: 22, verify_host: true}}
  - {state: absent, args: {src: site/., dest: /srv/case/a b, private_key: ~/.ssh/id_ed25519, ssh_connection_multiplexing: true}}
  - {state: absent, args: {src: loose/., dest: /srv/case/to, set_remote_user: false}}
  - {state: absent, args: {src: loose/, dest: /srv/case/to, rsync_path: nice rsync}, keywords: {diff: true}}
  - {state: absent, args: {src: site/sub/deep.txt, dest: ~/deep, use_ssh_args: true}, keywords: {vars: {ansible_ssh_args: -C, ansible_ssh_common_args: -o LogLevel=error}}}
  - {state: absent, args: {src: /no/such/dir, dest: /srv/case/to}}
  - {state: absent, args: {src: /run/suite/$FROM/, dest: /srv/case/$TO}, keywords: {environment: {FROM: loose, TO: to}}}
  - {state: extra, args: {src: site/, dest: /srv/case/to, delete: true, rsync_opts: ["--exclude='*.db'", "--exclude index.html", ""]}}
  - {state: extra, args: {src: site/, dest: /srv/case/to, delete: true, delay_updates: false}}
  - {state: absent, args: {src: site/, dest: /srv/case/to, rsync_opts: ["--rsh='ssh -q'"]}}
  - {state: absent, args: {src: site/, dest: "vm1:/srv/case/to"}}
  - {state: absent, args: {src: /run/tree/, dest: pulled, mode: pull}}
  - {state: absent, args: {src: loose/, dest: /srv/case/to}, keywords: {delegate_to: localhost}}
  - {state: absent, args: {src: /run/tree/, dest: /srv/case/to, link_dest: [/run/tree]}, keywords: {delegate_to: vm1}}
  - {state: absent, args: {src: loose/, dest: /srv/case/to}, keywords: {remote_user: keyed, become: true}}
  - {state: absent, args: {src: loose/, dest: /srv/case/to}, keywords: {remote_user: keyed, become: true, become_user: daemon}}
  - {state: absent, args: {src: loose/, dest: /srv/case/to}, keywords: {remote_user: keyed, become: true, delegate_to: localhost}}
except:
  - at: 'result.(cmd|msg|stdout_lines)$'
    case: link_dest
    why: Ansible turns on rsync's debugging output with link_dest, and reports no change if any one file is unchanged
