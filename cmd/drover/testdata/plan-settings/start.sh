set -e
hostnamectl set-hostname twin
mkdir -p /srv/s0/empty
cd /srv/s0
echo alpha >real
ln -s real link
cat >/etc/init.d/s0old <<'END'
#!/bin/sh
### BEGIN INIT INFO
# Provides: s0old
# Default-Start: 2 3 4 5
# Default-Stop: 0 1 6
### END INIT INFO
case $1 in
start) touch /run/s0old ;;
stop) rm -f /run/s0old ;;
status) [ -e /run/s0old ] || exit 3 ;;
esac
END
chmod +x /etc/init.d/s0old
printf '[Service]\nExecStart=/bin/sleep 1d\n[Install]\nAlias=s0other.service\n' >/lib/systemd/system/s0job.service
systemctl --quiet enable --now s0job
