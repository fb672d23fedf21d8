- name: Use the kept runspace n times
  hosts: fleet
  gather_facts: false
  vars:
    ansible_connection: psrp
    ansible_psrp_protocol: ssh
  tasks:
    - ansible.windows.win_ping:
      loop: "{{ range(n | int) | list }}"
