action: ansible.builtin.service_facts
# OpenRC manages the scripts of a machine on which systemd seems not to run.
setup: |
  apt-get -qq install --no-install-recommends openrc >/dev/null 2>&1
  cat >/etc/init.d/app <<'END'
  #!/sbin/openrc-run
  command=/bin/sleep command_args=999 command_background=yes pidfile=/run/app.pid extra_started_commands=reload
  start_post() { echo start >>/srv/case/log; }
  stop_post() { echo stop >>/srv/case/log; }
  reload() { echo reload >>/srv/case/log; }
  END
  chmod +x /etc/init.d/app
  rm /bin/systemctl
  mv /run/systemd/system /run/systemd/hidden
  echo init >/run/comm
  mount --bind /run/comm /proc/1/comm
  mkdir -p /run/openrc /etc/runlevels/boot
  echo default >/run/openrc/softlevel
  rc-update --update >/dev/null 2>&1
reset: rc-service app stop >/dev/null 2>&1 || rc-service app zap >/dev/null
states:
  stopped: ""
  started: rc-update add app default; rc-service app start
  crashed: rc-service app start; pid=$(cat /run/app.pid); kill $pid; while [ -e /proc/$pid ]; do sleep 0.02; done
cases: [{state: stopped}, {state: started}, {state: crashed}]
# The image's own services are left out, since they change with Debian.
ignore: ['^result\.ansible_facts\.services\.([^a]|a[^p])']
except:
  - {at: '\.app\.status$', want: ^$, why: Ansible documents status and leaves it out for OpenRC.}
