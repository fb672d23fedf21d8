- name: Copy a file through PowerShell
  hosts: fleet
  gather_facts: false
  vars:
    ansible_connection: psrp
    ansible_psrp_protocol: ssh
  tasks:
    - ansible.windows.win_copy:
        src: "{{ source }}"
        dest: "{{ workdir }}/large"
