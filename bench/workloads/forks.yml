# One task of each kind, n times over. A run picks one by its tag.
- name: Repeat a task
  hosts: all
  gather_facts: false
  vars:
    turns: "{{ range(n | int) | list }}"
    path: "{{ workdir }}/{{ item }}"
    app_port: 8080
    backends: []
  tasks:
    - {tags: ping, loop: "{{ turns }}", ansible.builtin.ping: }
    - {tags: command, loop: "{{ turns }}", ansible.builtin.command: /bin/true}
    - {tags: shell, loop: "{{ turns }}", ansible.builtin.shell: echo hello}
    - {tags: creates, loop: "{{ turns }}", ansible.builtin.shell: {cmd: "echo >{{ path }}", creates: "{{ path }}"}}
    - {tags: stat, loop: "{{ turns }}", ansible.builtin.stat: {path: /etc/passwd}}
    - {tags: directory, loop: "{{ turns }}", ansible.builtin.file: {path: "{{ path }}", state: directory, mode: "0750"}}
    - {tags: link, loop: "{{ turns }}", ansible.builtin.file: {path: "{{ path }}", state: link, src: /etc/passwd}}
    - {tags: copy, loop: "{{ turns }}", ansible.builtin.copy: {dest: "{{ path }}", content: hello, mode: "0640"}}
    - {tags: template, loop: "{{ turns }}", ansible.builtin.template: {dest: "{{ path }}", src: app.conf.j2, mode: "0640"}}
    - {tags: lineinfile, loop: "{{ turns }}", ansible.builtin.lineinfile: {path: "{{ path }}", line: hello, create: true}}
