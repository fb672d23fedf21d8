- hosts: all
  become: true
  pre_tasks:
    - apt: {name: [nginx, default-mysql-server, python3-pymysql, python3-cryptography]}
    - service: {name: "{{ item }}", state: started}
      loop: [nginx, mysql]
  roles:
    - devsec.hardening.os_hardening
    - devsec.hardening.ssh_hardening
    - devsec.hardening.nginx_hardening
    - devsec.hardening.mysql_hardening
