# The resolver starts as it is installed: give it our own server in place of public ones.
mkdir -p /etc/systemd/resolved.conf.d; printf '[Resolve]\nFallbackDNS=10.99.0.1\n' >/etc/systemd/resolved.conf.d/00-own.conf
# The machine has no boot loader.
ln -s /bin/true /usr/local/sbin/update-grub
mkdir -p /boot/grub; touch /boot/grub/grub.cfg
