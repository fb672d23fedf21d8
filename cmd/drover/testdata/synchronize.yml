- hosts: all
  gather_facts: false
  vars:
    w: "{{ workdir }}"
  module_defaults:
    ansible.posix.synchronize: {use_ssh_args: true}
  tasks:
    - shell: mkdir -p from/sub to; echo a > from/sub/a; echo x > to/extra
      args: {chdir: "{{ w }}"}
    - {synchronize: {src: "{{ w }}/from/", dest: "{{ w }}/dry"}, check_mode: true, register: dry}
    - {synchronize: {src: "{{ w }}/from/", dest: "{{ w }}/to", delete: true}, loop: [1, 2], register: pushed}
    - synchronize: {src: "{{ w }}/from", dest: "{{ w }}/pulled", mode: pull}
    - {synchronize: {src: "{{ w }}/from/", dest: "{{ w }}/within"}, delegate_to: "{{ inventory_hostname }}", register: within}
    - {synchronize: {src: "{{ w }}/from/", dest: "{{ w }}/sent"}, delegate_to: localhost, register: sent}
    - assert:
        that:
          - dry is changed and (w ~ '/dry') is not exists
          - pushed.results | map(attribute='changed') | list == [true, false]
          - (w ~ '/to/sub/a') is file and (w ~ '/to/extra') is not exists
          - (w ~ '/pulled/from/sub/a') is file and (w ~ '/within/sub/a') is file and (w ~ '/sent/sub/a') is file
          - ansible_host not in within.cmd and ansible_host in sent.cmd
    - copy: {dest: "{{ w }}/done", content: "done\n"}
