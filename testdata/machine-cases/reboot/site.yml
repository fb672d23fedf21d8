# The machine really goes down, and the play goes on once it is back.
- hosts: all
  gather_facts: false
  tasks:
    - copy: {dest: /run/before, content: gone after a boot}
    - reboot: {reboot_timeout: 200}
      register: booted
    - stat: {path: /run/before}
      register: before
    - assert: {that: [booted is changed, booted.rebooted, not before.stat.exists]}
