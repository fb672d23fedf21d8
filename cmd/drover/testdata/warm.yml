# Uses both built-in modules, so that they are compiled before any test needs them.
- hosts: localhost
  gather_facts: false
  tasks:
    - ping:
    - wait_for: {path: /, timeout: 5}
