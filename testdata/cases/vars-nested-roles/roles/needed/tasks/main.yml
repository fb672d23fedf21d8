- name: An include's vars beat a dependency's parameters
  assert:
    that: port_number == 'include'
- set_fact: {ran: "{{ ran + ['needed'] }}"}
