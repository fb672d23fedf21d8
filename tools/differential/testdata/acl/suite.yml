action: ansible.posix.acl
functions: |
  tree() { mkdir -p f/sub; echo a >f/a; echo b >f/sub/b; chmod +x f/a; }
states:
  absent: ""
  file: echo x >f
  listed: echo x >f; setfacl -m u:nobody:rw,g:daemon:r,m::r f
  folder: mkdir f
  inheriting: mkdir f; setfacl -m u:nobody:rx,d:u:nobody:rw,d:g:daemon:r f
  tree: tree
  half-done: tree; setfacl -m u:nobody:r f/a
  done: tree; setfacl -Rm u:nobody:rX f
  link: echo x >real; ln -s real f
generate:
  - states: [file, listed, folder, inheriting]
    always:
      path: [/srv/case/f]
      state: [present]
      etype: [user, group]
      entity: [daemon, "1234"]
      permissions: [rw, r, rX]
    sometimes:
      default: [true]
      recalculate_mask: []
cases:
  - {state: absent, args: {path: /srv/case/f}}
  - {state: listed, args: {name: /srv/case/f}}
  - {state: folder, args: {path: /srv/case/f, default: true}}
  - {state: inheriting, args: {path: /srv/case/f, state: query, default: true}}
  - {state: listed, args: {path: /srv/case/f, state: present, entry: "u:nobody:rw", recalculate_mask: no_mask}}
  - {state: listed, args: {path: /srv/case/f, state: present, etype: mask, permissions: rwx}}
  - {state: file, args: {path: /srv/case/f, state: present, entry: "other::---"}}
  - {state: folder, args: {path: /srv/case/f, state: present, entry: "default:group:daemon:rwx"}}
  - {state: listed, args: {path: /srv/case/f, state: absent, etype: user, entity: nobody}}
  - {state: listed, args: {path: /srv/case/f, state: absent, entry: "g:daemon:r"}}
  - {state: inheriting, args: {path: /srv/case/f, state: absent, entry: "d:u:nobody"}}
  - {state: tree, args: {path: /srv/case/f, state: present, entry: "user:nobody:rX", recursive: true}}
  - {state: tree, args: {path: /srv/case/f, state: present, entry: "user:nobody:r", recurse: true, default: true}}
  - {state: half-done, args: {path: /srv/case/f, state: present, entry: "user:nobody:r", recursive: true}}
  - {state: done, args: {path: /srv/case/f, state: absent, entry: "user:nobody", recursive: true}}
  - {state: link, args: {path: /srv/case/f, state: present, entry: "user:nobody:r"}}
  - {state: link, args: {path: /srv/case/f, state: present, entry: "user:nobody:r", follow: false}}
  - {state: file, args: {path: /srv/case/f, state: present, entry: "user:no-such-user:r"}}
  - {state: file, args: {path: /srv/case/f, state: present, entry: "user:nobody"}}
  - {state: listed, args: {path: /srv/case/f, state: absent, etype: user, entity: nobody, permissions: r}}
  - {state: file, args: {path: /srv/case/f, recursive: true}}
  - {state: listed, args: {path: /srv/case/f, state: absent, entry: "user:nobody"}, keywords: {become: true, become_user: nobody}}
  - {state: file, args: {path: /srv/case/f, use_nfsv4_acls: true}}
unordered: [^result\.acl$]
except:
  - {at: '(status|result\.acl|^run\.files\..*)$', case: '^half-done|"recurse"', why: Ansible leaves a whole tree alone if one file in it needs no change}
  - {at: \.status$, case: '"follow":false', got: ^ok$, why: Ansible reports a change to a link that setfacl passes over}
  - {at: '\.status$|^law\.check-predicts$', case: become_user, want: '^changed$|"failed"', why: Ansible reports a removal that setfacl refused}
