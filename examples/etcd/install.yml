- name: Set up a cluster
  hosts: etcd
  gather_facts: false
  become: true
  tasks:
    - name: Install etcd, and do not start it yet
      apt: {name: [etcd-server, etcd-client], install_recommends: false, policy_rc_d: 101}
    - name: Configure it
      template: {src: etcd.j2, dest: /etc/default/etcd, mode: "0644"}
    - name: Start it
      systemd_service: {name: etcd, state: started, enabled: true, no_block: true}
    - name: Wait for a quorum
      command: etcdctl endpoint health --cluster
      changed_when: false
      retries: 30
      delay: 1
