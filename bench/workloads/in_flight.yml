# Keeps a command running on every host at once.
- hosts: all
  gather_facts: false
  tasks:
    - ping:
    - command: sleep 5
