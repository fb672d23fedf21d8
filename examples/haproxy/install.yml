- name: Set up the web servers
  hosts: web
  gather_facts: false
  become: true
  tasks:
    - name: Install nginx
      apt: {name: nginx-light, install_recommends: false}
    - name: Write a page
      copy: {content: "The shop\n", dest: /var/www/html/index.html, mode: "0644"}
    - name: Install the first release
      template: {src: shop.conf.j2, dest: /etc/nginx/sites-available/default, mode: "0644"}
      notify: Restart nginx
  handlers:
    - name: Restart nginx
      systemd_service: {name: nginx, state: restarted}

- name: Set up the load balancer
  hosts: balancer
  gather_facts: false
  become: true
  tasks:
    - name: Install HAProxy
      apt: {name: [haproxy, socat], install_recommends: false}
    - name: Configure it
      template: {src: haproxy.cfg.j2, dest: /etc/haproxy/haproxy.cfg, mode: "0644"}
      notify: Restart HAProxy
  handlers:
    - name: Restart HAProxy
      systemd_service: {name: haproxy, state: restarted}
