# usage: furnish.sh REPOSITORY
# Runs inside tools/booted. Gives the machine this kit, the differential suites' keys and
# scripts, and a web server for /srv.
set -euo pipefail
tar -cC "$(dirname "$0")" inputs.py begin.sh -C "$1/tools/differential/testdata" apt_key/files rpm_key/files dnf/build.sh |
  ssh vm1 'mkdir /srv/kit && tar -xC /srv/kit && systemd-run -q python3 -m http.server -b 127.0.0.1 -d /srv 8000'
ssh -n vm1 'echo force-unsafe-io >/etc/dpkg/dpkg.cfg.d/quick; rm /etc/apt/apt.conf.d/70debconf'
