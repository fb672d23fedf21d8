- hosts: near
  gather_facts: false
  tasks:
    - name: The condition sees the delegate's connection
      debug:
      delegate_to: far
      when:
        - ansible_host == '127.0.0.9'
        - ansible_delegated_vars.far.ansible_port == 99
      register: seen
    - assert:
        that: seen is not skipped

    - name: Each item builds on the one before, though the delegate gets the fact
      set_fact: {all: "{{ all | default([]) + [item] }}"}
      loop: [1, 2, 3]
      delegate_to: far
      delegate_facts: true
    - assert:
        that: ["hostvars.far.all == [1, 2, 3]", all is not defined]

    - copy:
        dest: "{{ workdir }}/done"
        content: "done\n"
