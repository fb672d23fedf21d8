- hosts: localhost
  gather_facts: false
  vars_files: [answers.yml]
  tasks:
    - copy: {dest: "{{ workdir }}/lineinfile{{ i }}", content: "{{ item.old }}"}
      loop: "{{ lineinfile_rows }}"
      loop_control: {index_var: i}
    - lineinfile: {path: "{{ workdir }}/lineinfile{{ i }}"}
      args: "{{ item.args }}"
      loop: "{{ lineinfile_rows }}"
      loop_control: {index_var: i}
      register: edit
      failed_when: >-
        [edit.changed, edit.msg, lookup('file', workdir ~ '/lineinfile' ~ i, rstrip=false)]
        != [item.changed, item.msg, item.new]

    - copy: {dest: "{{ workdir }}/blockinfile{{ i }}", content: "{{ item.old }}"}
      loop: "{{ blockinfile_rows }}"
      loop_control: {index_var: i}
    - blockinfile: {path: "{{ workdir }}/blockinfile{{ i }}"}
      args: "{{ item.args }}"
      loop: "{{ blockinfile_rows }}"
      loop_control: {index_var: i}
      register: edit
      failed_when: >-
        [edit.changed, edit.msg, lookup('file', workdir ~ '/blockinfile' ~ i, rstrip=false)]
        != [item.changed, item.msg, item.new]

    - copy: {dest: "{{ workdir }}/replace{{ i }}", content: "{{ item.old }}"}
      loop: "{{ replace_rows }}"
      loop_control: {index_var: i}
    - replace: {path: "{{ workdir }}/replace{{ i }}"}
      args: "{{ item.args }}"
      loop: "{{ replace_rows }}"
      loop_control: {index_var: i}
      register: edit
      failed_when: >-
        [edit.changed, edit.msg, lookup('file', workdir ~ '/replace' ~ i, rstrip=false)]
        != [item.changed, item.msg, item.new]

    - copy: {dest: "{{ workdir }}/ini_file{{ i }}", content: "{{ item.old }}"}
      loop: "{{ ini_file_rows }}"
      loop_control: {index_var: i}
    - ini_file: {path: "{{ workdir }}/ini_file{{ i }}"}
      args: "{{ item.args }}"
      loop: "{{ ini_file_rows }}"
      loop_control: {index_var: i}
      register: edit
      failed_when: >-
        [edit.changed, edit.msg, lookup('file', workdir ~ '/ini_file' ~ i, rstrip=false)]
        != [item.changed, item.msg, item.new]

    - copy: {dest: "{{ workdir }}/done", content: "done\n"}
