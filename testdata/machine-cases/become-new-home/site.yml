# Under become, ~ is the home that the user has now, though an earlier task used the old one.
- hosts: all
  gather_facts: false
  tasks:
    - user: {name: mover, home: /srv/old}
    - file: {path: /srv/new, state: directory, owner: mover}
    - &touch
      file: {path: ~/seen, state: touch}
      become: true
      become_user: mover
      register: touched
    - assert: {that: touched.dest == '/srv/old/seen'}
    - user: {name: mover, home: /srv/new}
    - *touch
    - assert: {that: touched.dest == '/srv/new/seen'}
