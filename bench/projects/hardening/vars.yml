dns: [10.99.0.1]
fallback_dns: [10.99.0.1]
ntp: [10.99.0.1]
fallback_ntp: [10.99.0.1]
sshd_admin_net: [10.99.0.0/24]
sshd_update_moduli: false
# These need a kernel of the machine's own, or take minutes.
manage_aide: false
manage_apparmor: false
manage_auditd: false
manage_mounts: false
manage_rkhunter: false
manage_sysctl: false
manage_usbguard: false
manage_ufw: false
manage_timesyncd: false
