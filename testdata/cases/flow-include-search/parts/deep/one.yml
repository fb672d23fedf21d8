- set_fact:
    ran: "{{ ran + ['parts/deep/one.yml'] }}"
