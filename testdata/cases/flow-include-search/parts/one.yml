- set_fact:
    ran: "{{ ran + ['parts/one.yml'] }}"
