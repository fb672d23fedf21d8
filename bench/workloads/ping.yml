# One round trip after the handshake.
- name: Reach the hosts
  hosts: all
  gather_facts: false
  tasks:
    - ansible.builtin.ping:
