# For tools/try-windows: saves a host's connection variables, evaluated, on the controller.
- hosts: all
  gather_facts: false
  tasks:
    - name: Name one host
      assert:
        that: ansible_play_hosts_all | length == 1
        quiet: true
    - name: Save its variables
      copy:
        dest: "{{ variables_file }}"
        mode: "600"
        content: "{{ {'ansible_host': inventory_hostname} | combine(dict(names | zip(names | map('extract', hostvars[inventory_hostname])))) | to_json }}"
      vars:
        names: "{{ hostvars[inventory_hostname] | select('match', 'ansible_') | list }}"
      delegate_to: localhost
      become: false
      no_log: true
