# Tasks that drover has no action for, so that it runs the same Python as Ansible.
- name: Run Python modules
  hosts: all
  gather_facts: false
  tasks:
    - community.general.read_csv: {path: /etc/group, delimiter: ":", fieldnames: [name, x, id, members]}
      tags: first
    - community.general.filesize: {path: "{{ workdir }}/0.img", size: 4K}
    - community.general.pam_limits: {dest: "{{ workdir }}/0.conf", domain: app, limit_type: soft, limit_item: nofile, value: 4096}
    - community.general.read_csv: {path: /etc/passwd, delimiter: ":", fieldnames: [name, x, id, group, about, home, shell]}
    - community.general.python_requirements_info:
    - community.general.filesize: {path: "{{ workdir }}/1.img", size: 4K}
    - community.general.pam_limits: {dest: "{{ workdir }}/1.conf", domain: app, limit_type: soft, limit_item: nofile, value: 4096}
    - community.general.read_csv: {path: /etc/passwd, delimiter: ":", fieldnames: [name, x, id, group, about, home, shell]}
    - community.general.python_requirements_info:
    - community.general.filesize: {path: "{{ workdir }}/2.img", size: 4K}
    - community.general.pam_limits: {dest: "{{ workdir }}/2.conf", domain: app, limit_type: soft, limit_item: nofile, value: 4096}
    - community.general.read_csv: {path: /etc/passwd, delimiter: ":", fieldnames: [name, x, id, group, about, home, shell]}
    - community.general.python_requirements_info:
    - community.general.filesize: {path: "{{ workdir }}/3.img", size: 4K}
    - community.general.pam_limits: {dest: "{{ workdir }}/3.conf", domain: app, limit_type: soft, limit_item: nofile, value: 4096}
    - community.general.read_csv: {path: /etc/passwd, delimiter: ":", fieldnames: [name, x, id, group, about, home, shell]}
    - community.general.python_requirements_info:
    - community.general.filesize: {path: "{{ workdir }}/4.img", size: 4K}
    - community.general.pam_limits: {dest: "{{ workdir }}/4.conf", domain: app, limit_type: soft, limit_item: nofile, value: 4096}
    - community.general.read_csv: {path: /etc/passwd, delimiter: ":", fieldnames: [name, x, id, group, about, home, shell]}
    - community.general.python_requirements_info:
