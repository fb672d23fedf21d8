- hosts: ported
  gather_facts: false
  remote_user: deploy
  tasks:
    - name: Arguments have both spellings
      set_fact: {seen: "{{ ansible_ssh_user }} {{ ansible_ssh_port }} {{ ansible_ssh_timeout }}"}
    - assert: {that: seen == 'deploy 2222 10'}
    - name: A template file has only the short ones, and so has what judges a result
      template: {src: seen.j2, dest: "{{ workdir }}/seen"}
      failed_when: ansible_ssh_host is defined or ansible_host != 'ported'
    - assert: {that: "lookup('file', workdir ~ '/seen') == 'deploy - - sh'"}

- hosts: node
  gather_facts: false
  remote_user: deploy
  tasks:
    - name: The port keyword is the connection's alone
      set_fact: {seen: "{{ ansible_port | default(22) }}"}
      port: 99
    - assert: {that: seen == 22}
    - name: The delegate is chosen before any exists
      set_fact: {seen: "{{ ansible_delegated_vars.keys() | list }}"}
      delegate_to: "{{ ansible_user | default('ported') }}"
    - assert: {that: "seen == ['ported']"}
    - name: In a delegate's variables, inventory_hostname is the task's own host
      command: "true"
      delegate_to: named
    - name: A template that gives a list is no environment
      shell: echo "x$A"
      environment: "{{ [{'A': 1}] }}"
      register: said
      failed_when: said.stdout != 'x'
    - copy: {dest: "{{ workdir }}/done", content: "done\n"}
