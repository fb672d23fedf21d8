- set_fact:
    ran: "{{ ran + ['roles/app/tasks/os/two.yml'] }}"
