- name: A dependency gets no more of its sibling than any role of the play does
  assert:
    that: [shared_default == 'last', shared_var == 'last', own == 'second', outers == 'outer', only_given == 'given']
- import_tasks: "{{ file }}.yml"
