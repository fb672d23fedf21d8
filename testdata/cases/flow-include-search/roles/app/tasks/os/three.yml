- set_fact:
    ran: "{{ ran + ['roles/app/tasks/os/three.yml'] }}"
