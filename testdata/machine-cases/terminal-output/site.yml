# Over SSH, raw and script print as on a terminal, unless ansible_ssh_use_tty is false.
- hosts: all
  gather_facts: false
  vars:
    line: echo a; echo b >&2; printf 'c\r\nd'
    ways:
      - {user: root, tty: true}
      - {user: nobody, tty: true}
      - {user: root, tty: false}
  tasks:
    - become: "{{ item.user != 'root' }}"
      become_user: "{{ item.user }}"
      vars:
        ansible_ssh_use_tty: "{{ item.tty }}"
      block:
        - raw: "{{ line }}"
          loop: "{{ ways }}"
          register: raws
        - script: say.sh
          loop: "{{ ways }}"
          register: scripts
    - raw: "{{ line }}; exit 3"
      register: usual
      failed_when: usual.rc != 3
    - script: say.sh
      delegate_to: localhost
      register: local
    - assert:
        that:
          - raws.results | map(attribute='stdout') == [merged, merged, apart]
          - scripts.results | map(attribute='stdout') == [merged, merged, apart]
          - raws.results[2].stderr_lines == ['b']
          - usual.stdout == merged
          - local.stdout == apart
      vars:
        merged: "a\r\nb\r\nc\r\r\nd"
        apart: "a\nc\r\nd"
