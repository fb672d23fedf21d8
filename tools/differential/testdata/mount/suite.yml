action: ansible.posix.mount
functions: |
  list() { printf "$1\n" >>/etc/fstab; }
  up() { mkdir m; mount /srv/case/m; }
setup: echo '# mine' >/etc/fstab; mkdir /srv/one /srv/two
reset: findmnt -ln -o TARGET | grep ^/srv/case | tac | while IFS= read -r point; do umount "$point"; done
observe: findmnt -rn -o TARGET,FSTYPE,FSROOT,VFS-OPTIONS,FS-OPTIONS | grep ^/srv/case | sed 's/ rw,lowerdir.*//; s/,uid=.*//; s/,inode64//' || true
states:
  absent: ""
  listed: list 'tmpfs /srv/case/m tmpfs size=1m 0 0'
  mounted: list 'tmpfs\t/srv/case/m\ttmpfs\tsize=1m\t0\t0'; up
  unlisted: mkdir m; mount -t tmpfs -o size=1m tmpfs m
  short-line: list 'tmpfs /srv/case/m tmpfs size=1m'; up
  commented: |
    list 'tmpfs /srv/case/m tmpfs size=1m 0 0 # why'; up
  slash: list 'tmpfs /srv/case/m/ tmpfs size=1m 0 0'; up
  occupied: list 'tmpfs /srv/case/m tmpfs size=1m 0 0'; mkdir m; touch m/file
  bound: list '/srv/one /srv/case/m none bind 0 0'; up
  linked-point: mkdir real; ln -s real m
  swaps: list '/a none swap sw 0 0\n/b none swap sw 0 0'
  linked-table: mv /etc/fstab table; ln -s /srv/case/table /etc/fstab
generate:
  - states: [absent, listed, mounted, unlisted]
    per_state: 3
    chance: 0.15
    always: {path: [/srv/case/m], src: [tmpfs], fstype: [tmpfs], opts: [size=1m, "size=2m,nosuid"], state: []}
    sometimes: {boot: [false], dump: [1], passno: [2], backup: [true]}
cases:
  - {state: absent, args: {name: /srv/case/a b/c&d, src: tmpfs, fstype: tmpfs, opts: "size=1m,noauto", boot: false, state: mounted}}
  - {state: absent, args: {path: /srv/case/a/m, src: /srv/gone, fstype: none, opts: bind, state: mounted}}
  - {state: absent, args: {path: /srv/case/m, src: tmpfs, fstype: tmpfs, opts: size=1m, state: mounted, fstab: /srv/case/etc/table}}
  - {state: absent, args: {path: /srv/case/m, src: tmpfs, fstype: tmpfs, opts: size=1m, state: mounted, opts_no_log: true}}
  - {state: absent, args: {path: /srv/case/m, src: tmpfs, fstype: tmpfs, opts: size=1m, state: ephemeral, opts_no_log: true}}
  - {state: absent, args: {path: /srv/case/m, src: tmpfs, fstype: tmpfs, opts: size=$SIZE, state: ephemeral}, keywords: {environment: {SIZE: 3m}}}
  - {state: absent, args: {path: /srv/case/m, src: /srv/one, fstype: none, opts: "bind,ro", state: mounted}}
  - {state: occupied, args: {path: /srv/case/m, state: remounted}}
  - {state: occupied, args: {path: /srv/case/m, state: absent}}
  - {state: mounted, args: {path: /srv/case/m, state: absent, backup: true}}
  - {state: mounted, args: {path: /srv/case/m, state: unmounted}}
  - {state: mounted, args: {path: /srv/case/m, state: remounted, opts: size=3m, opts_no_log: true}}
  - {state: mounted, args: {path: /srv/case/m, src: tmpfs, fstype: tmpfs, opts: size=2m, state: mounted}}
  - {state: mounted, args: {path: /srv/case/m, src: tmpfs, fstype: tmpfs, opts: nonsense, state: mounted}}
  - {state: unlisted, args: {path: /srv/case/m, src: other, fstype: tmpfs, state: ephemeral}}
  - {state: unlisted, args: {path: /srv/case/m, state: absent}}
  - {state: short-line, args: {path: /srv/case/m, state: absent}}
  - {state: short-line, args: {path: /srv/case/m, src: tmpfs, fstype: tmpfs, opts: size=1m, state: present}}
  - {state: commented, args: {path: /srv/case/m, src: tmpfs, fstype: tmpfs, opts: size=1m, state: mounted}}
  - {state: commented, args: {path: /srv/case/m, state: absent_from_fstab}}
  - {state: slash, args: {path: /srv/case/m, state: absent}}
  - {state: bound, args: {path: /srv/case/m, src: /srv/one, fstype: none, opts: bind, state: mounted}}
  - {state: bound, args: {path: /srv/case/m, src: /srv/two, fstype: none, opts: bind, state: mounted}}
  - {state: bound, args: {path: /srv/case/m, state: unmounted}}
  - {state: linked-point, args: {path: /srv/case/m, src: tmpfs, fstype: tmpfs, opts: size=1m, state: mounted}}
  - {state: swaps, args: {path: none, src: /c, fstype: swap, opts: sw, state: present}}
  - {state: swaps, args: {path: none, src: /a, state: absent}}
  - {state: linked-table, args: {path: /srv/case/m, src: tmpfs, fstype: tmpfs, state: present}}
except:
  - {at: '^again\.(status|observed)$', case: '^(bound .*/srv/two|linked-point)', why: Ansible mounts it once more on every run.}
  - {at: '^(check|run)\.(status|files\./etc/fstab)$', case: '^short-line .*present', why: Ansible takes a missing 0 for another value than 0.}
  - {at: ^run\.result\.backup_file$, want: '^""$', why: 'Ansible makes the copy, and does not name it.'}
  - {at: '^run\.(observed|files\./srv/case/m)$', case: nonsense, why: 'After options that are refused, Ansible leaves the file system unmounted.'}
  - {at: ^run\.files\./srv/case/etc$, why: Ansible has made the folder already in check mode.}
