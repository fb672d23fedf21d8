- name: Where several task files have the name, the way to the asking file chooses
  hosts: localhost
  gather_facts: false
  vars:
    ran: []
  tasks:
    - include_tasks: parts/outer.yml
    - assert:
        that: ran == ['parts/one.yml', 'one.yml', 'one.yml', 'parts/deep/one.yml', 'parts/deep/one.yml', 'one.yml', 'one.yml']

    - set_fact:
        ran: []
    - include_role:
        name: app
    - assert:
        that: ran | map('replace', 'roles/app/tasks/', '') == ['tasks/two.yml', 'tasks/two.yml', 'three.yml', 'os/three.yml', 'os/three.yml']

    - copy:
        dest: "{{ workdir }}/done"
        content: "done\n"
