- name: Release the shop, and drop no request
  hosts: web
  gather_facts: false
  become: true
  strategy: rolling
  strategy_options:
    waves: [1, "50%"]
    before: Drain
    check: Healthy
    after: Undrain
    rollback: Go back
  vars:
    config: /etc/nginx/sites-available/default
    haproxy: socat stdio /run/haproxy/admin.sock

  tasks:
    - name: Read the release that it has
      slurp: {src: "{{ config }}"}
      register: previous
    - name: Install the new release
      template: {src: shop.conf.j2, dest: "{{ config }}", mode: "0644"}
      notify: Restart

  handlers:
    - name: Send it no more requests
      command: {cmd: "{{ haproxy }}", stdin: "set server shop/{{ inventory_hostname }} state drain"}
      delegate_to: "{{ groups.balancer[0] }}"
      register: reply
      failed_when: reply.rc != 0 or reply.stdout | trim != ''
      listen: Drain
    - name: Wait for its requests to end
      command: {cmd: "{{ haproxy }}", stdin: show stat -1 4 -1}
      delegate_to: "{{ groups.balancer[0] }}"
      register: stat
      changed_when: false
      # The fifth column counts its sessions.
      until: (stat.stdout_lines | select | map('split', ',') | selectattr('1', 'eq', inventory_hostname) | first)[4] == '0'
      retries: 60
      delay: 1
      listen: Drain

    - name: Undrain
      command: {cmd: "{{ haproxy }}", stdin: "set server shop/{{ inventory_hostname }} state ready"}
      delegate_to: "{{ groups.balancer[0] }}"
      register: reply
      failed_when: reply.rc != 0 or reply.stdout | trim != ''

    # A rollback is these three, in this order.
    - name: Restore the release
      copy: {content: "{{ previous.content | b64decode }}", dest: "{{ config }}", mode: "0644"}
      when: previous.content is defined
      listen: Go back
    - name: Restart
      systemd_service: {name: nginx, state: restarted}
      listen: Go back
    - name: Healthy
      uri: {url: "http://127.0.0.1/"}
      listen: Go back
