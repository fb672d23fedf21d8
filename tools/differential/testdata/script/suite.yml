action: ansible.builtin.script
keywords: {vars: {ansible_ssh_use_tty: false}}
states:
  plain: touch f; ln -s nowhere dangling
on_failure: [^result\.(stdout|stderr)$]
cases:
  - {line: "say.sh 'a  b' $HOME /srv/case/*", keywords: {environment: {A: set}}}
  - {line: "say.sh >f chdir=/srv/case"}
  - {line: "'a b.sh' x"}
  - {line: "bare"}
  - {line: "no-such-script"}
  - {args: {cmd: say.py x, executable: python3 -u}}
  - {args: {cmd: say.sh, decrypt: false}}
  - {args: {cmd: say.sh, chdir: /srv/case}, keywords: {become: true, become_user: nobody}}
  - {args: {cmd: say.sh, chdir: /no/such/dir}}
  - {args: {cmd: say.sh, chdir: relative}}
  - {args: {cmd: say.sh, creates: ~/.ssh}}
  - {args: {cmd: say.sh, creates: "/srv/case/*"}}
  - {args: {cmd: say.sh, creates: /srv/case/dangling}}
  - {args: {cmd: say.sh, removes: "/srv/case/[f]"}}
  - {args: {cmd: say.sh, removes: /srv/case/f}}
except:
  - {at: '^(check|run|again|law).', case: decrypt, why: Ansible documents decrypt and then refuses it}
  - {at: status$, case: '"creates":"~', why: "Ansible does not expand the ~, and so runs the script every time"}
  - {at: 'result.(changed|rc|stdout|stderr)$', case: /no/such/dir, why: Ansible reports a change and a status for a script that never ran}
