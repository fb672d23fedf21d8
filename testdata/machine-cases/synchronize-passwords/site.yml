# synchronize logs in with a password, and gives sudo one. Ansible needs sshpass for
# the first, and cannot do the second.
- hosts: all
  gather_facts: false
  tasks:
    - shell: |
        set -e
        apt-get -qq install --no-install-recommends rsync
        useradd -m typed
        echo 'typed ALL=(ALL) ALL' >/etc/sudoers.d/typed
        echo 'typed ALL=(daemon) NOPASSWD: ALL' >>/etc/sudoers.d/typed
        mkdir -m 777 /srv/to
    - command: chpasswd
      args: {stdin: "typed:it's $ecret"}
    - add_host: {name: typed, ansible_host: "{{ ansible_host }}", ansible_user: typed, ansible_password: "it's $ecret"}

- hosts: typed
  gather_facts: false
  vars:
    ansible_become_password: "it's $ecret"
  tasks:
    - ansible.posix.synchronize: {src: a, dest: /srv/to/typed}
    - ansible.posix.synchronize: {src: a, dest: /srv/to/root}
      become: true
    - name: A password that sudo does not ask for stays out of rsync's stream
      ansible.posix.synchronize: {src: a, dest: /srv/to/daemon}
      become: true
      become_user: daemon
    - name: A wrong password fails, and does not hang
      ansible.posix.synchronize: {src: a, dest: /srv/to/never}
      become: true
      vars: {ansible_become_password: wrong}
      register: wrong
      ignore_errors: true
    - shell: stat -c '%n %U' *; cat root
      args: {chdir: /srv/to}
      register: owners
    - assert:
        that:
          - owners.stdout_lines == ['daemon daemon', 'root root', 'typed typed', 'sent']
          - wrong is failed and 'incorrect password' in wrong.msg
