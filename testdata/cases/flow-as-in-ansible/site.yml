# Surprising things that Ansible does, and that playbooks therefore count on.
- hosts: one
  gather_facts: false
  vars: {which: first}
  vars_files: [absent.yml, "{{ which }}.yml"]
  tasks:
    - set_fact: {which: second}
    - assert: {that: side == 'first'}

    - name: failed_when judges a bad argument
      file: {path: "{{ workdir }}", state: bogus}
      failed_when: false
    - name: But not a file that is missing
      copy: {src: absent, dest: "{{ workdir }}/a"}
      failed_when: false
      ignore_errors: true
      register: missing
    - name: Nor one that cannot be rendered
      template: {src: broken.j2, dest: "{{ workdir }}/a"}
      failed_when: false
      ignore_errors: true
      register: broken
    - assert: {that: [missing is failed, broken is failed, "'Could not find or access' in missing.msg"]}

    - debug: "{{ {'msg': omit} }}"
      module_defaults: {debug: {msg: default}}
      register: said
    - assert: {that: said.msg == 'Hello world!'}

    - import_role: {name: app}
      remote_user: around
      environment: {A: around}
    - assert: {that: base.stdout == 'around around own'}

    - debug:
      changed_when: true
      notify: included
    - meta: flush_handlers
      loop: []
    - assert: {that: [handled, tidied is undefined]}
  handlers:
    - {name: included, include_tasks: handler.yml}

- hosts: all
  gather_facts: false
  tasks:
    - {add_host: {name: x}, register: alone}
    - {add_host: {name: y}, register: shared, run_once: true}
    - assert: {that: [shared is defined, (alone is defined) == (inventory_hostname == 'one')]}
      when: inventory_hostname in ['one', 'two']

- hosts: one,two
  gather_facts: false
  tasks:
    - set_fact: {kept: 1, cacheable: true}
    - meta: clear_facts
      when: inventory_hostname == 'one'
    - assert: {that: ansible_facts.kept is undefined}
    - copy: {dest: "{{ workdir }}/done", content: "done\n"}
      run_once: true
