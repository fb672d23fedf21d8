- hosts: localhost
  gather_facts: false
  roles:
    - role: outer
      parameter: outer
      vars: {own: given, outers: given, only_given: given, file: wrong}
    - last
  tasks:
    - include_role: {name: needy}
      vars: {port_number: include}
    - assert:
        that: ran == ['outer', 'second', 'inner', 'needed']

    - copy:
        dest: "{{ workdir }}/done"
        content: "done\n"
