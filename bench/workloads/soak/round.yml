# Twenty tasks with the handler and the include itself. Four of them reach the
# target, so that a million take minutes. No two rounds have the same arguments.
- name: Run a command in round {{ lap }}.{{ turn }}
  ansible.builtin.command: echo {{ lap }}-{{ turn }}
  register: said
  notify: Look again

- ansible.builtin.set_fact:
    stamp: "{{ workdir }}/{{ said.stdout }}"

- ansible.builtin.meta: flush_handlers

- ansible.builtin.stat: {path: "{{ stamp }}", get_mime: false, get_attributes: false}
  register: found

- ansible.builtin.assert: {that: not found.stat.exists, quiet: true}

- ansible.builtin.debug: {msg: "{{ item }}"}
  loop: ["{{ stamp }}"]
- ansible.builtin.set_fact: {parts: "{{ said.stdout | regex_findall('[0-9]+') }}"}
- ansible.builtin.assert: {that: parts | last | int == turn, quiet: true}
- ansible.builtin.command: "false"
  when: parts | length != 2

- block:
    - ansible.builtin.file: {path: "{{ stamp }}", state: file}
  rescue:
    - ansible.builtin.set_fact:
        missed: "{{ ansible_failed_result.msg }}"
  always:
    - ansible.builtin.debug:
        msg: "{{ missed | b64encode }}"

- ansible.builtin.fail:
  when: found.stat.exists

- ansible.builtin.set_fact:
    count: "{{ count | default(0) + 1 }}"

- ansible.builtin.set_fact:
    latest: "{{ latest | default({}) | combine({'name': stamp | basename}) }}"

- ansible.builtin.assert: {that: latest.name == said.stdout, quiet: true}
- ansible.builtin.assert: {that: count == lap * rounds | int + turn + 1, quiet: true}

- ansible.builtin.debug: {var: said.rc}
- ansible.builtin.debug: {msg: "round {{ count }} is over"}
