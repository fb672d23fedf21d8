# Changes the machine: run it only inside tools/throwaway. Ansible passes it too,
# with --skip-tags drover.
- hosts: localhost
  gather_facts: false
  tasks:
    - name: Each change is foreseen in check mode, made, and then found made
      cron: {name: tidy, job: "echo 'a b' >/dev/null", minute: 5, hour: "*/2"}
      <<: &thrice
        loop: [check, first, again]
        check_mode: "{{ item == 'check' }}"
        register: r
        failed_when: r is failed or r.changed != (item != 'again')
    - {<<: *thrice, cron: {name: boot, job: /bin/true, special_time: reboot, disabled: true}}
    - {<<: *thrice, cron: {name: PATH, env: true, value: "/bin:/usr/bin"}}
    - {<<: *thrice, cron: {name: MAILTO, env: true, value: "", insertafter: PATH}}
    - {<<: *thrice, cron: {name: tidy, job: /bin/false, dow: 1, backup: true}}
    - assert:
        that:
          - r.results[1].jobs == ['tidy', 'boot'] and r.results[1].envs == ['PATH', 'MAILTO']
          - "'5 */2 * * * echo' in lookup('file', r.results[1].backup_file)"
          - r.results[2].backup_file is undefined
    - command: crontab -l
      register: r
      failed_when: >
        r.stdout_lines != ['PATH="/bin:/usr/bin"', 'MAILTO=""', '#Ansible: tidy', '* * * * 1 /bin/false', '#Ansible: boot', '#@reboot /bin/true']
    - {<<: *thrice, cron: {name: tidy, state: absent}}
    - {<<: *thrice, cron: {name: PATH, env: true, state: absent}}
    - {<<: *thrice, cron: {name: theirs, user: daemon, job: /bin/true}}
    - {<<: *thrice, cron: {name: filed, user: daemon, cron_file: filed, job: /bin/true}}
    - shell: crontab -u daemon -l; cat /etc/cron.d/filed; stat -c %a /etc/cron.d/filed
      register: r
      failed_when: >
        r.stdout_lines != ['#Ansible: theirs', '* * * * * /bin/true', '#Ansible: filed', '* * * * * daemon /bin/true', '644']
    - {<<: *thrice, cron: {name: filed, cron_file: filed, state: absent}}
    - {stat: {path: /etc/cron.d/filed}, register: r, failed_when: r.stat.exists}
    - {cron: {name: bad, job: /bin/true, minute: 99}, register: r, failed_when: "'bad minute' not in r.stderr"}

    - name: Writers of one crontab lose none of each other's jobs
      tags: drover
      block:
        - {cron: {name: "job {{ item }}", job: /bin/true, user: games}, loop: "{{ range(8) }}", loop_control: {parallel: 8}}
        - {shell: crontab -u games -l | grep -c Ansible, register: r, failed_when: "r.stdout != '8'"}

    - vars:
        one: AAAAC3NzaC1lZDI1NTE5AAAAIGRyb3Zlci10ZXN0LWtleS1udW1iZXItb25lLTAwMDAx
        two: AAAAC3NzaC1lZDI1NTE5AAAAIGRyb3Zlci10ZXN0LWtleS1udW1iZXItdHdvLTAwMDAy
      module_defaults:
        known_hosts: {path: /srv/known}
      block:
        - {<<: *thrice, known_hosts: {name: A.test, key: "a.test,192.0.2.1 ssh-ed25519 {{ one }}"}}
        - assert:
            that:
              - r.results[1].diff.before_header == '/dev/null' and r.results[1].diff.after_header == '/srv/known'
              - r.results[2].diff.before == r.results[1].diff.after and one in r.results[2].diff.after
        - {<<: *thrice, known_hosts: {name: "[b.test]:2222", key: "[b.test]:2222 ssh-ed25519 {{ one }}", hash_host: true}}
        - {<<: *thrice, known_hosts: {name: a.test, key: "@cert-authority *.test ssh-ed25519 {{ one }}"}}
        - {<<: *thrice, known_hosts: {name: a.test, key: "a.test ssh-ed25519 {{ two }}"}}
        - shell: ssh-keygen -F '[b.test]:2222' -f /srv/known | grep -c '^|1|'; tail -n +2 /srv/known
          register: r
          failed_when: r.stdout_lines != ['1', '@cert-authority *.test ssh-ed25519 ' ~ one, 'a.test ssh-ed25519 ' ~ two]
        - {<<: *thrice, known_hosts: {name: "[b.test]:2222", state: absent}}
        - {<<: *thrice, known_hosts: {name: a.test, key: "a.test ssh-ed25519 {{ one }}", state: absent}}
        - {command: cat /srv/known, register: r, failed_when: "r.stdout != '@cert-authority *.test ssh-ed25519 ' ~ one"}
        - {known_hosts: {name: c.example, key: "a.test ssh-ed25519 {{ one }}"}, register: r, failed_when: "'does not match' not in r.msg"}
