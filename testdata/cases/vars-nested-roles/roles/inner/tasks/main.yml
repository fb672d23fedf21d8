- name: Inside, vars files beat what the outer role was given, and its parameters beat the include's vars
  assert:
    that: [own == 'inner', outers == 'outer', only_given == 'given', parameter == 'outer']
- set_fact: {ran: "{{ ran + ['inner'] }}"}
