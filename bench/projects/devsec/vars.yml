mysql_root_password: trial-only
overwrite_global_mycnf: false
login_unix_socket: /run/mysqld/mysqld.sock
nginx_dh_size: "1024"
# These need a kernel of the machine's own.
os_auditd_enabled: false
os_sysctl_enabled: false
os_mnt_dev_enabled: false
os_mnt_dev_shm_enabled: false
os_mnt_run_enabled: false
