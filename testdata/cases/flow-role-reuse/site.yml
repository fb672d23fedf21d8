- name: An include's vars and item make it another use of the role
  hosts: a
  gather_facts: false
  tasks:
    - set_fact: {trace: []}
    - {include_role: {name: note, allow_duplicates: false}, vars: {word: one}}
    - {include_role: {name: note, allow_duplicates: false}, vars: {word: two}}
    - {include_role: {name: note, allow_duplicates: false}, vars: {word: two}}
    - {include_role: {name: note, allow_duplicates: false}, vars: {word: "{{ item }}"}, loop: [x, y, y]}
    - assert:
        that: trace == ['one', 'two', 'x', 'y']

- name: A role that has run only a meta task has not run
  hosts: a
  gather_facts: false
  tasks:
    - set_fact: {trace: []}
    - include_role: {name: optional, allow_duplicates: false}
    - set_fact: {enabled: true}
    - include_role: {name: optional, allow_duplicates: false}
    - assert:
        that: trace == ['optional']

- name: The role that was included last has the handler's name and the default, in each batch
  hosts: all
  serial: 1
  gather_facts: false
  tasks:
    - set_fact: {trace: ["{{ service | default('none') }}"]}
    - {include_tasks: deploy.yml, loop: [web, db, web]}
    - assert:
        that: trace == ['none', 'web', 'restart web', 'db', 'restart db', 'web', 'restart web']

- name: A listener without a name runs for each include
  hosts: a
  gather_facts: false
  tasks:
    - set_fact: {trace: []}
    - {include_role: {name: instance}, loop: [x, y]}
    - meta: flush_handlers
    - assert:
        that: trace == ['x', 'y']

- name: Imported handlers run from the inside out, and those of post_tasks first
  hosts: a
  gather_facts: false
  tasks:
    - import_role: {name: stack}
  post_tasks:
    - import_role: {name: db}
    - meta: flush_handlers
    - {set_fact: {trace: []}, changed_when: true, notify: order}
    - meta: flush_handlers
    - assert:
        that: ["trace == ['db', 'web', 'stack']", service == 'stack']

    - copy:
        dest: "{{ workdir }}/done"
        content: "done\n"
