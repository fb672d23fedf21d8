action: ansible.builtin.lineinfile
userlands: true
states:
  absent: ""
  present: printf '# port\nport = 1\nhost = x\nport = 2\n' >f
  crlf: printf '\xef\xbb\xbfport = 1\r\nhost = x\r\n' >f; chown nobody f
  unended: printf 'port = 1\nhost = x' >f
  latin: printf 'caf\xe9\n' >f
  link: echo 'port = 1' >real; ln -s real f
  dangling-link: ln -s nowhere f
  directory: mkdir f
cases:
  - {state: absent, args: {path: /srv/case/a/b/f, line: x, create: true, mode: u+x, owner: daemon, group: adm}, keywords: {diff: true}}
  - {state: absent, args: {path: /srv/case/f, line: x}}
  - {state: absent, args: {path: /srv/case/f, line: x, state: absent, seuser: a, serole: b, setype: c, selevel: d}}
  - {state: present, args: {path: /srv/case/f, regexp: '^port = (\d)', line: 'Port \1', backrefs: true, firstmatch: true, backup: true}}
  - {state: present, args: {path: /srv/case/f, search_string: port, state: absent, mode: "0600", unsafe_writes: true}, keywords: {diff: true}}
  - {state: present, args: {path: /srv/case/f, line: host = x, insertbefore: '^port', firstmatch: true}}
  - {state: present, args: {path: /srv/case/f, line: "two\nlines", insertafter: '^port', validate: grep -q lines %s}}
  - {state: present, args: {path: /srv/case/f, line: new, insertbefore: "", validate: grep -q nothing %s, attributes: "-i"}}
  - {state: crlf, args: {path: /srv/case/f, regexp: '^port', line: port = 3, insertbefore: BOF}, keywords: {diff: true}}
  - {state: unended, args: {path: /srv/case/f, line: new, insertafter: '^host'}}
  - {state: unended, args: {path: /srv/case/f, line: host = x}}
  - {state: latin, args: {path: /srv/case/f, regexp: é$, line: thé, encoding: latin-1}}
  - {state: link, args: {path: /srv/case/f, line: new, mode: "0600", owner: daemon, backup: true}}
  - {state: dangling-link, args: {path: /srv/case/f, line: new, create: true}}
  - {state: directory, args: {path: /srv/case/f, line: new}}
except:
  - {at: '^run.result.(msg|diff.1.)', case: '^absent .*"create":true.*"owner"', why: "A new file has its owner and mode from the start, and is never open to others"}
  - {at: ^check.result.msg$, case: '"attributes"', why: Ansible reports a change of a flag that is already as asked}
  - {at: '^(run|again).(files|status)', case: ^unended .*insertafter, why: Ansible joins the new line to a last line that has no newline}
