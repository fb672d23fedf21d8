# Uses both built-in modules, so that no measured run has to compile one.
- name: Fill the compile cache
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - ansible.builtin.wait_for: {path: /}
