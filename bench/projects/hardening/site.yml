- hosts: all
  roles: [konstruktoid.hardening]
