# More entries than one page of a listing holds, most of them in one directory.
- hosts: localhost
  gather_facts: false
  vars:
    tree: "{{ workdir }}/tree"
  tasks:
    - shell: umask 022; mkdir -p tree/a tree/z/deep && cd tree && seq -f a/%g.log 12000 | xargs touch z/deep/7.log 7.log
      args: {chdir: "{{ workdir }}"}
    - find: {paths: "{{ tree }}", recurse: true, patterns: 7.log}
      register: found
    - assert: {that: [found.matched == 3, found.examined == 12005]}
    - file: {path: "{{ tree }}", recurse: true, mode: o-r}
      register: first
    - command: find {{ tree }} -perm -004
      register: readable
    - assert: {that: [first is changed, readable.stdout == '']}
    - file: {path: "{{ tree }}", state: absent}
    - copy: {dest: "{{ workdir }}/done", content: "done\n"}
