# Twenty tasks that drover has no action for, so that it runs the same Python as Ansible.
- name: Run Python modules
  hosts: all
  gather_facts: false
  tasks:
    - community.general.archive: {path: /etc/passwd, dest: "{{ workdir }}/0.tar", format: tar}
    - community.crypto.openssh_keypair: {path: "{{ workdir }}/key0", type: ed25519}
    - ansible.posix.acl: {path: "{{ workdir }}/0.tar", state: query}
    - community.general.python_requirements_info:
    - community.general.archive: {path: /etc/passwd, dest: "{{ workdir }}/1.tar", format: tar}
    - community.crypto.openssh_keypair: {path: "{{ workdir }}/key1", type: ed25519}
    - ansible.posix.acl: {path: "{{ workdir }}/1.tar", state: query}
    - community.general.python_requirements_info:
    - community.general.archive: {path: /etc/passwd, dest: "{{ workdir }}/2.tar", format: tar}
    - community.crypto.openssh_keypair: {path: "{{ workdir }}/key2", type: ed25519}
    - ansible.posix.acl: {path: "{{ workdir }}/2.tar", state: query}
    - community.general.python_requirements_info:
    - community.general.archive: {path: /etc/passwd, dest: "{{ workdir }}/3.tar", format: tar}
    - community.crypto.openssh_keypair: {path: "{{ workdir }}/key3", type: ed25519}
    - ansible.posix.acl: {path: "{{ workdir }}/3.tar", state: query}
    - community.general.python_requirements_info:
    - community.general.archive: {path: /etc/passwd, dest: "{{ workdir }}/4.tar", format: tar}
    - community.crypto.openssh_keypair: {path: "{{ workdir }}/key4", type: ed25519}
    - ansible.posix.acl: {path: "{{ workdir }}/4.tar", state: query}
    - community.general.python_requirements_info:
