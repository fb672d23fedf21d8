# The file actions need no program from the task's PATH.
- hosts: all
  gather_facts: false
  vars: {ansible_python_interpreter: "{{ ansible_playbook_python }}"}
  environment: {PATH: /nowhere}
  tasks:
    - file: {path: "{{ workdir }}/tree/below", state: directory, mode: "0750"}
    - copy: {dest: "{{ workdir }}/tree/new", content: "needle\n"}
    - copy: {src: "{{ workdir }}/tree/", dest: "{{ workdir }}/twin", remote_src: true}
    - file: {path: "{{ workdir }}/tree/touched", state: touch, modification_time: "200102030405.06"}
    - file: {path: "{{ workdir }}/link", src: tree/new, state: link}
    - lineinfile: {path: "{{ workdir }}/link", line: more, backup: true}
    - assemble: {src: "{{ workdir }}/tree", dest: "{{ workdir }}/whole"}
    - {tempfile: {path: "{{ workdir }}"}, register: temporary}
    - {find: {paths: "{{ workdir }}/twin", contains: needle, age: -1d}, register: found}
    - {stat: {path: "{{ workdir }}/tree/touched"}, register: touched}
    - assert:
        that:
          - found.files | map(attribute='path') | map('basename') == ['new']
          - touched.stat.mtime < 1e9 and temporary.path is file
          - lookup('file', workdir ~ '/whole') | split == ['needle', 'more']
    - copy: {dest: "{{ workdir }}/done", content: "done\n"}
