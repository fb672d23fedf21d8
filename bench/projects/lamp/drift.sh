# Edits by hand, for tools/try-plan: a content, a mode, a service and a package.
echo '; by hand' >>/etc/php/8.2/cli/php.ini
chmod 600 /etc/mailname
systemctl stop fail2ban
dpkg --remove php8.2-imap
