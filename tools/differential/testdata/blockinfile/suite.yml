action: ansible.builtin.blockinfile
userlands: true
states:
  absent: ""
  present: printf 'a\nb\na\nc' >f
  marked: printf 'a\n# END ANSIBLE MANAGED BLOCK\nold\n# BEGIN ANSIBLE MANAGED BLOCK\nc\n' >f
  crlf: printf 'a\r\n# BEGIN ANSIBLE MANAGED BLOCK\r\nold\r\n# END ANSIBLE MANAGED BLOCK\r\n' >f
  paged: printf 'a\fb\rc\n' >f
  latin: printf 'caf\xe9\n' >f
  link: echo a >real; ln -s real f
cases:
  - {state: absent, args: {path: /srv/case/a/f, block: x, create: true, mode: "0600", owner: daemon, group: adm}, keywords: {diff: true}}
  - {state: absent, args: {path: /srv/case/f, create: true, seuser: a, serole: b, setype: c, selevel: d}}
  - {state: absent, args: {path: /srv/case/f, state: absent, attributes: "-i"}}
  - {state: present, args: {path: /srv/case/f, block: "x\ny\n", insertafter: ^a, prepend_newline: true, append_newline: true, backup: true}, keywords: {diff: true}}
  - {state: present, args: {path: /srv/case/f, block: x, insertafter: "(?m)^a\nb", marker: "<{mark}>", marker_begin: in, marker_end: out, validate: grep -q out %s}}
  - {state: present, args: {path: /srv/case/f, block: x, insertbefore: ""}}
  - {state: present, args: {path: /srv/case/f, state: absent, unsafe_writes: true}}
  - {state: marked, args: {path: /srv/case/f, block: new, insertbefore: BOF}}
  - {state: crlf, args: {path: /srv/case/f, block: new}, keywords: {diff: true}}
  - {state: paged, args: {path: /srv/case/f, block: new, insertbefore: ^b}}
  - {state: latin, args: {path: /srv/case/f, block: thé, encoding: latin-1}}
  - {state: link, args: {path: /srv/case/f, block: new, mode: "0600", owner: daemon}}
except:
  - {at: '^run.result.(msg|diff.1.)', case: '^absent .*"create":true.*"owner"', why: "A new file has its owner and mode from the start, and is never open to others"}
