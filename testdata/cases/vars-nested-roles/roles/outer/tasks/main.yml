- name: In the role itself, what it was given beats its vars files
  assert:
    that: outers == 'given'
- set_fact: {ran: "{{ ['outer'] + ran }}"}
- include_role: {name: inner}
  vars: {parameter: include}
