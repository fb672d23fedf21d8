- hosts: a
  gather_facts: false
  roles: [watcher]
  tasks:
    - {set_fact: {installed: true}, changed_when: true, notify: installed}
  handlers:
    - {set_fact: {own_handler: true}, listen: installed}
