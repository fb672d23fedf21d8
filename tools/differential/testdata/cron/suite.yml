action: ansible.builtin.cron
userlands: true
functions: |
  tab() { printf "$1" | crontab -; }
  jobs='A=1\n#OFF=2\n#Ansible: x\n5 * * * * old\n#Ansible: y\n@daily other\n'
setup: systemctl stop cron; useradd -m ann
states:
  absent: ""
  present: tab "$jobs"
  by-hand: tab '* * * * * run\n\n\n'
  twice: |
    tab 'A="1"\nA=2\nB = 3\n#Ansible: x\n@daily one\n#Ansible: x\n@daily two\n'
  file: |
    printf '#Ansible: x\n* * * * * root run\n' >/etc/cron.d/f; chmod 600 /etc/cron.d/f
  variable-file: echo A=1 >/etc/cron.d/f
  crlf-file: |
    printf '#Ansible: x\r\n* * * * * root run\r\n' >/etc/cron.d/f
  unended-file: |
    printf '#Ansible: x\n* * * * * root run' >/etc/cron.d/f
  linked-file: |
    printf '#Ansible: x\n* * * * * root run\n' >real; ln -s /srv/case/real /etc/cron.d/f
  no-sha1sum: tab "$jobs"; rm -f /usr/bin/sha1sum /usr/local/bin/sha1sum
generate:
  - states: [absent, present]
    always: {name: [x], job: ['echo "a  b" $HOME \% é >/dev/null', "run\n"]}
    sometimes: {minute: [5], hour: ["*/2"], day: ["1,15"], month: [jan], weekday: [1-5], disabled: [true], backup: [true], user: [ann]}
cases:
  - {state: absent, args: {name: x, job: run, special_time: reboot}, keywords: {become: true, become_user: ann}}
  - {state: absent, args: {name: x, job: run, special_time: daily, hour: 1}}
  - {state: absent, args: {name: x, job: run, minute: 99}}
  - {state: absent, args: {name: x, job: "run\n@daily more"}}
  - {state: absent, args: {name: x, job: run, user: gone}}
  - {state: absent, args: {name: x, state: absent, user: gone}}
  - {state: absent, args: {name: x, job: run, cron_file: f, user: ann, special_time: weekly}}
  - {state: absent, args: {name: x, state: absent, cron_file: f}}
  - {state: present, args: {name: x, state: absent}}
  - {state: present, args: {name: A, env: true, state: absent}}
  - {state: present, args: {name: A, env: true, value: a b}}
  - {state: present, args: {name: B, env: true, value: "", insertafter: A}}
  - {state: present, args: {name: B, env: true, value: 1, insertbefore: A}}
  - {state: present, args: {name: B, env: true, value: 1, insertbefore: C}}
  - {state: by-hand, args: {name: x, job: run}}
  - {state: twice, args: {name: x, job: run}}
  - {state: twice, args: {name: A, env: true, value: 1}}
  - {state: twice, args: {name: B, env: true, state: absent}}
  - {state: file, args: {name: x, job: new, cron_file: /etc/cron.d/f, user: root, backup: true}}
  - {state: file, args: {name: x, state: absent, cron_file: f}}
  - {state: variable-file, args: {name: A, env: true, state: absent, cron_file: f}}
  - {state: crlf-file, args: {name: x, job: run, cron_file: f, user: root}}
  - {state: crlf-file, args: {name: y, job: more, cron_file: f, user: root}}
  - {state: unended-file, args: {name: x, job: run, cron_file: f, user: root}}
  - {state: linked-file, args: {name: x, job: new, cron_file: f, user: root}}
  - {state: linked-file, args: {name: x, state: absent, cron_file: f}}
  - {state: no-sha1sum, args: {name: x, job: run}}
scrub:
  - {text: '# \(\S+ installed on [^)]*\)', with: '# (installed)'}
  - {text: '/tmp/crontab\w{8}', with: /tmp/crontab.BACKUP}
except:
  - {at: ., case: '@daily more', why: Ansible adds the second line of the job again on every run.}
  - {at: '\.result\.(jobs|envs)$', got: '^\[\]$', want: ^$, why: Ansible leaves out these keys when it removes the file.}
