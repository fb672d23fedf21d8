- hosts: localhost
  gather_facts: false
  vars: {trace: []}
  tasks:
    - block:
        - block: [fail: ]
          rescue: [{debug: , tags: unwanted}]
        - fail: {msg: rescued by a task that the tags left out}
      rescue:
        - set_fact: {trace: "{{ trace + [ansible_failed_result.msg] }}"}

    - block:
        - block: [fail: ]
          rescue: [import_tasks: empty.yml, block: []]
        - fail: {msg: rescued by nothing}
      rescue:
        - set_fact: {trace: "{{ trace + [ansible_failed_result.msg] }}"}

    - name: A task that is only skipped does rescue
      block: [fail: ]
      rescue: [block: [{debug: , when: false}]]

    - assert:
        that: trace == ['Failed as requested from task'] * 2

    - copy:
        dest: "{{ workdir }}/done"
        content: "done\n"
