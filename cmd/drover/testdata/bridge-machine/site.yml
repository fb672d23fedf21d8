# A warm Python behind sudo's password follows what earlier tasks do to its user and its machine.
- hosts: all
  gather_facts: false
  tasks:
    - shell: |
        useradd -m app && useradd -m -G sudo admin && cp -r ~/.ssh ~admin && chown -R admin: ~admin
        echo admin:Only-a-test | chpasswd
        printf 'TZif%016d\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\1\0\0\0\4\0\0\16\20\0\0CET\0' 0 | tr 0 '\0' >/root/zone

- hosts: all
  gather_facts: false
  remote_user: admin
  become: true
  vars: {ansible_become_password: Only-a-test}
  tasks:
    - {who: {secret: "{{ 'hush' * 50000 }}"}, register: first, no_log: true}
    - shell: "! grep -rls hush[h]ush -D skip /dev/shm /tmp /var/tmp /root /home /proc/[0-9]*/cmdline /proc/[0-9]*/environ | grep ."
    - {who: {}, register: second, check_mode: true}
    - assert: {that: first.server == second.server}

    - command: hostname renamed
    - {who: {}, register: renamed}
    - command: cp --remove-destination /root/zone /etc/localtime
    - {who: {}, register: moved}
    - shell: echo COLOUR=green >/etc/colours; echo 'Defaults env_file=/etc/colours' >/etc/sudoers.d/colours
    - {who: {}, register: coloured}
    - user: {name: root, groups: staff, append: true}
    - {who: {}, register: joined}
    - assert: {that: [renamed.node == 'renamed', moved.zone == 'CET', coloured.colour == 'green', "'staff' in joined.groups"]}

    - name: An account that has a warm Python can be altered, and removed
      who:
      become_user: app
    - user: {name: app, uid: 4321, groups: staff}
    - {who: {}, become_user: app, register: altered}
    - user: {name: app, state: absent}
    - assert: {that: "'staff' in altered.groups"}

    - {who: {}, register: before}
    - meta: reset_connection
    - command: "sh -c '! grep -s \"^State:.[^Z]\" /proc/{{ before.server }}/status'"
    - {who: {}, register: after}
    - assert: {that: after.server != before.server}
