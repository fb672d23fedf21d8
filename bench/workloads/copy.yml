- name: Copy a file or a folder
  hosts: all
  gather_facts: false
  tasks:
    - ansible.builtin.copy:
        src: "{{ source }}"
        dest: "{{ workdir }}/"
