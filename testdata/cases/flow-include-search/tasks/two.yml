- set_fact:
    ran: "{{ ran + ['tasks/two.yml'] }}"
