# A task sees what an earlier one put in the files that a new shell would read.
- hosts: all
  gather_facts: false
  tasks:
    - user: {name: builder, shell: /bin/bash}
    - &ask
      shell: echo "x$TOOL"
      become: true
      become_user: builder
      become_flags: -i
      register: said
    - assert: {that: said.stdout == 'x'}
    - lineinfile: {path: ~builder/.profile, line: export TOOL=1}
    - *ask
    - assert: {that: said.stdout == 'x1'}

    - &expand
      command: echo $OWN
      register: said
    - assert: {that: said.stdout == '$OWN'}
    - lineinfile: {path: ~/.bashrc, line: export OWN=2, insertbefore: BOF}
    - *expand
    - assert: {that: said.stdout == '2'}
