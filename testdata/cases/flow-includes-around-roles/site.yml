- name: Apply means what it meant at the include, whatever the role's variables and loops
  hosts: a
  gather_facts: false
  vars: {account: outer}
  tasks:
    - include_role:
        name: probe
        apply:
          delegate_to: "{{ item }}"
          remote_user: "{{ account }}"
          environment: {WHO: "{{ account }}"}
          vars: {peer: "{{ item }}"}
      loop: [b]
    - assert:
        that: seen.results[0].stdout == 'b b outer outer'

- name: A lookup in a folder below a role's tasks looks in tasks too
  hosts: a
  gather_facts: false
  tasks:
    - include_role: {name: probe, tasks_from: os/select}
    - assert:
        that: selected == 'generic'

- import_playbook: once.yml
  when: installed is not defined

- hosts: a
  gather_facts: false
  tasks:
    - name: The condition of import_playbook reaches the handlers of roles, and not the play's own
      assert:
        that: [own_handler is defined, role_handler is not defined]

    - copy:
        dest: "{{ workdir }}/done"
        content: "done\n"
