# usage: controller.sh PROBE USERLAND COMMAND...
# Runs inside tools/booted, in a copy of a suite's folder. It starts the probe on the
# machine, and runs site.yml with COMMAND.
set -euo pipefail
probe=$1 userland=$2
shift 2
cp -r "$(dirname "$0")" /run/suite # so that results name the same paths each time
looks=$(dirname "$0")/looks.jsonl
cd /run/suite
ssh() { command ssh -o ControlMaster=auto -o ControlPath=/run/vm1.ssh -o ControlPersist=yes vm1 "$@"; }

tar -c . | ssh 'mkdir /run/suite /run/probe && tar -xC /run/suite && mv /run/suite/scripts.json /run/probe'
ssh 'install /dev/stdin /run/probe/probe' <"$probe"

# overlay PROGRAM NAME...: puts a program of many names ahead of the machine's own.
overlay() {
  local program=/usr/local/lib/${1##*/}
  ssh "install /dev/stdin $program" <"$1"
  shift
  ssh "for name in $*; do ln -s $program /usr/local/bin/\$name; done"
}
case $userland in
busybox)
  overlay "$(command -v busybox)" $(busybox --list | grep -vE '^(dpkg|rpm|\[)')
  ssh ln -sf /usr/local/lib/busybox /bin/sh
  ;;
uutils) overlay /usr/bin/coreutils $(dpkg -L rust-coreutils | sed -n 's,^/usr/lib.*/bin/coreutils/\([a-z]\),\1,p') ;;
esac

# If the probe gives up, so does the playbook, which would otherwise wait for it.
touch /run/log
{ ssh /run/probe/probe </dev/null >"$looks" || { tail -n 5 /run/log; kill $$; }; } &
ssh 'until [ -p /run/probe/ask ]; do sleep 0.05; done' </dev/null
"$@" -i "$INVENTORY" site.yml </dev/null &>/run/log || { tail -n 25 /run/log | cut -c1-600; exit 1; }
ssh 'echo end >/run/probe/ask'
wait
