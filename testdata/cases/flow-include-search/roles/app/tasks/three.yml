- set_fact:
    ran: "{{ ran + ['roles/app/tasks/three.yml'] }}"
