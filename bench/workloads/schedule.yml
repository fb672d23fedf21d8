- name: Run twenty tasks that never leave the controller
  hosts: all
  gather_facts: false
  tasks:
    - ansible.builtin.set_fact: {name1: "{{ inventory_hostname }}-1"}
    - ansible.builtin.assert: {that: name1 is string, quiet: true}
    - ansible.builtin.set_fact: {name2: "{{ inventory_hostname }}-2"}
    - ansible.builtin.assert: {that: name2 is string, quiet: true}
    - ansible.builtin.set_fact: {name3: "{{ inventory_hostname }}-3"}
    - ansible.builtin.assert: {that: name3 is string, quiet: true}
    - ansible.builtin.set_fact: {name4: "{{ inventory_hostname }}-4"}
    - ansible.builtin.assert: {that: name4 is string, quiet: true}
    - ansible.builtin.set_fact: {name5: "{{ inventory_hostname }}-5"}
    - ansible.builtin.assert: {that: name5 is string, quiet: true}
    - ansible.builtin.set_fact: {name6: "{{ inventory_hostname }}-6"}
    - ansible.builtin.assert: {that: name6 is string, quiet: true}
    - ansible.builtin.set_fact: {name7: "{{ inventory_hostname }}-7"}
    - ansible.builtin.assert: {that: name7 is string, quiet: true}
    - ansible.builtin.set_fact: {name8: "{{ inventory_hostname }}-8"}
    - ansible.builtin.assert: {that: name8 is string, quiet: true}
    - ansible.builtin.set_fact: {name9: "{{ inventory_hostname }}-9"}
    - ansible.builtin.assert: {that: name9 is string, quiet: true}
    - ansible.builtin.set_fact: {name10: "{{ inventory_hostname }}-10"}
    - ansible.builtin.assert: {that: name10 is string, quiet: true}
