action: community.general.modprobe
# A container cannot load a module. So /proc/modules is a plain file here, which the
# real modprobe keeps through its install and remove rules.
setup: |
  mkdir -p /run/proc /etc/modprobe.d /lib/modprobe.d /lib/modules/$(uname -r)
  mount --rbind /proc /run/proc; mount --make-rprivate /run/proc; mount -t tmpfs tmpfs /proc
  ln -s /run/proc/[a-z]* /run/proc/1 /proc/; rm -f /proc/modules; touch /proc/modules
  echo kernel/fs/inside.ko >/lib/modules/$(uname -r)/modules.builtin
  cat >/lib/modprobe.d/rules.conf <<'END'
  install my_mod echo "my_mod 1 0 - Live" >>/proc/modules; echo $CMDLINE_OPTS >>/srv/case/log
  remove my_mod sed -i /^my_mod/d /proc/modules
  install refused /bin/true
  END
reset: ": >/proc/modules"
observe: cat /proc/modules
states:
  absent: ""
  loaded: echo 'my_mod 1 0 - Live' >/proc/modules
  kept: echo my_mod >/etc/modules-load.d/my_mod.conf; echo 'options my_mod a=1' >/etc/modprobe.d/my_mod.conf
  shared: |
    printf 'other\nmy_mod # why\n' >/etc/modules-load.d/all.conf; printf 'options my_mod a=1\noptions other b=1\n' >/etc/modprobe.d/all.conf
  several: echo 'options my_mod a=1 b=2' >/etc/modprobe.d/all.conf
  own-file: echo 'softdep my_mod pre:' >/etc/modprobe.d/my_mod.conf
cases:
  - {state: absent, args: {name: my-mod, params: "a=1 b='x y'"}}
  - {state: absent, args: {name: my_mod, params: a=1 b=2, persistent: present}}
  - {state: absent, args: {name: gone}}
  - {state: absent, args: {name: gone, state: absent}}
  - {state: absent, args: {name: refused}}
  - {state: absent, args: {name: inside}}
  - {state: loaded, args: {name: my_mod, params: a=1}}
  - {state: loaded, args: {name: my_mod, state: absent}}
  - {state: kept, args: {name: my_mod, state: absent, params: a=1, persistent: present}}
  - {state: kept, args: {name: my_mod, state: absent, params: a=2, persistent: present}}
  - {state: kept, args: {name: my_mod, state: absent, persistent: absent}}
  - {state: shared, args: {name: my_mod, state: absent, persistent: absent}}
  - {state: several, args: {name: my_mod, state: absent, persistent: present}}
  - {state: own-file, args: {name: my_mod, state: absent, params: a=2, persistent: present}}
except:
  - {at: '^run\.files\..*/all\.conf$', case: ^shared, why: Ansible doubles every line end of a file that it edits.}
  - {at: '^run\.files\..*/my_mod\.conf$', case: ^own-file, why: Ansible overwrites the other lines of the module's file.}
