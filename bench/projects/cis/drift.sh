# Edits by hand, for tools/try-plan: a content, a mode, a service and a package.
echo 'by hand' >>/etc/issue
chmod 666 /etc/crontab
systemctl stop cron
dpkg --remove apparmor-utils
