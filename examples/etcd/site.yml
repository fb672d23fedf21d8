- name: Reconfigure etcd, and keep its quorum
  hosts: etcd
  gather_facts: false
  become: true
  strategy: rolling
  strategy_options:
    probe: Find the leader
    last: is_leader
    before: The others are healthy
    check: Healthy
    rollback: Go back

  tasks:
    - name: Read the configuration that it has
      slurp: {src: /etc/default/etcd}
      register: previous
    - name: Configure it
      template: {src: etcd.j2, dest: /etc/default/etcd, mode: "0644"}
      notify: Restart

  handlers:
    - name: Ask the member who leads
      command: etcdctl endpoint status --write-out simple
      register: status
      changed_when: false
      check_mode: false
      listen: Find the leader
    - name: Note the answer
      set_fact: {is_leader: "{{ status.stdout.split(', ')[4] == 'true' }}"}
      listen: Find the leader

    - name: The others are healthy
      command: etcdctl endpoint health --endpoints {{ hostvars[item].ansible_host }}:2379
      loop: "{{ groups.etcd | difference([inventory_hostname]) }}"
      changed_when: false
      retries: 10
      delay: 1

    # A rollback is these three, in this order.
    - name: Restore the configuration
      copy: {content: "{{ previous.content | b64decode }}", dest: /etc/default/etcd, mode: "0644"}
      when: previous.content is defined
      listen: Go back
    - name: Restart
      systemd_service: {name: etcd, state: restarted}
      listen: Go back
    - name: Healthy
      command: etcdctl endpoint health
      changed_when: false
      retries: 30
      delay: 1
      listen: Go back
