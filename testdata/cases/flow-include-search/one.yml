- set_fact:
    ran: "{{ ran + ['one.yml'] }}"
