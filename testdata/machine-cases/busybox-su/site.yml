# BusyBox's su asks for the password on stdout.
- hosts: all
  gather_facts: false
  tasks:
    - apt: {name: busybox-static}
    - shell: |
        set -e
        useradd -m login && useradd -m other && echo other:secret | chpasswd -c SHA512
        cp -r /root/.ssh ~login/ && chown -R login ~login/.ssh
        install -m 4755 /bin/busybox /usr/local/bin/su
        printf '[SUID]\nsu = ssx root.root\n' | install -m 600 /dev/stdin /etc/busybox.conf
    - vars: {ansible_user: login, ansible_become: true, ansible_become_method: su, ansible_become_user: other}
      block:
        - raw: id -un
          vars: {ansible_become_password: secret}
          register: found
        - assert: {that: "found.stdout | trim == 'other'"}
