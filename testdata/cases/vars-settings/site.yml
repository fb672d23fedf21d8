# A playbook can read settings that change nothing in drover.
- hosts: localhost
  gather_facts: false
  tasks:
    - set_fact: {seen: "{{ [ansible_pipelining, ansible_ssh_pipelining, ansible_module_compression] }}"}
    - assert: {that: "seen == [lookup('config', 'ANSIBLE_PIPELINING')] * 2 + ['ZIP_DEFLATED']"}
    - set_fact: {seen: "{{ ansible_ssh_pipelining }}"}
      vars: {ansible_pipelining: true}
    - assert: {that: seen is true}
    - assert:
        that: >-
          query('config', 'DIFF_CONTEXT', 'NO_SUCH', 'DEFAULT_EXECUTABLE', 'RETRY_FILES_SAVE_PATH', 'FACTS_MODULES', on_missing='skip')
          == [3, '/bin/sh', none, ['smart']]
    - copy: {dest: "{{ workdir }}/done", content: "done\n"}
