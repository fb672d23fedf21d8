# Each action, as a task. "before" runs on the machine after kit/begin.sh, and must undo what
# the task did, since drover and Ansible take turns there. Paths under /srv are the machine's,
# and relative ones the controller's; both have the files of kit/inputs.py.
acl:
  before: cp -r ../in/tree .
  task: {ansible.posix.acl: {path: /srv/out/tree, entity: daemon, etype: user, permissions: rX, recursive: true, state: present}}
add_host:
  task: {add_host: {name: "{{ item }}", groups: added}, loop: "{{ words[:few] }}"}
alternatives:
  fixed: true
  before: update-alternatives --remove-all tool 2>/dev/null || true
  task: {community.general.alternatives: {name: tool, link: /usr/local/bin/tool, path: /usr/bin/true}}
apk: {skip: The booted machine is Debian.}
apt:
  fixed: true
  before: dpkg -P unzip
  task: {apt: {name: unzip}}
apt/installed:
  task: {apt: {name: &base "{{ ['bash', 'cron', 'curl', 'dbus', 'gnupg', 'kmod', 'less', 'locales', 'logrotate', 'nano', 'procps', 'sudo', 'tzdata'][:few] }}"}}
apt_key:
  fixed: true
  before: rm -f /etc/apt/trusted.gpg
  task: {apt_key: {file: /srv/kit/apt_key/files/one.asc}}
apt_repository:
  before: seq -f '# deb file:///srv/repo%g ./' $some >/etc/apt/sources.list.d/many.list; rm -f /etc/apt/sources.list.d/new.list
  task: {apt_repository: {repo: "deb-src [trusted=yes] file:///srv/debs ./", filename: new, update_cache: false}}
archive:
  task: {community.general.archive: {path: /srv/in/tree, dest: /srv/out/tree.tgz}}
assemble:
  task: {assemble: {src: /srv/in/parts, dest: /srv/out/whole}}
assert:
  task: {assert: {that: item is number, quiet: true}, loop: "{{ numbers[:few] }}"}
async_status:
  fixed: true
  before: |
    mkdir -p ~/.ansible_async; echo '{"rc": 0, "finished": 1}' >~/.ansible_async/j1.1
  task: {async_status: {jid: j1.1}}
authorized_key:
  before: keys $some '' >keys
  task: {ansible.posix.authorized_key: {user: root, path: /srv/out/keys, manage_dir: false, key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4}}
blockinfile:
  before: cp ../in/long.txt .
  task: {blockinfile: {path: /srv/out/long.txt, block: "one\ntwo", insertafter: '^key\d+7 = a'}}
command:
  task: {command: cat /srv/in/long.txt}
copy:
  task: {copy: {src: long.txt, dest: /srv/out/}}
copy/content:
  task: {copy: {content: "{{ long_text }}", dest: /srv/out/text}}
copy/folder:
  task: {copy: {src: handful, dest: /srv/out/}}
copy/remote:
  task: {copy: {src: /srv/in/tree, dest: /srv/out/, remote_src: true}}
copy/same:
  before: cp ../in/long.txt .
  task: {copy: {src: long.txt, dest: /srv/out/}}
cron:
  before: |
    for i in $(seq $some); do printf '#Ansible: job%s\n0 0 30 2 * true\n' $i; done | crontab -
  task: {cron: {name: last, job: "true", month: "2", day: "30"}}
deb822_repository:
  fixed: true
  before: have python3-debian; rm -f /etc/apt/sources.list.d/off.sources
  task: {deb822_repository: {name: "off", uris: "file:///srv/debs", suites: ./, enabled: false}}
debconf:
  before: have debconf-utils; seq -f 'app app/q%g string old' $few | debconf-set-selections
  task: {debconf: {name: app, question: app/q1, vtype: string, value: new}}
debug:
  task: {debug: {var: records}}
dnf:
  fixed: true
  before: have dnf rpm createrepo-c; [ -d /srv/repo ] || bash /srv/kit/dnf/build.sh; rpm -e dv-lib || true; dnf -q --releasever=1 makecache
  task: {dnf: {name: dv-lib, use_backend: dnf4, releasever: "1"}}
dpkg_divert:
  fixed: true
  before: dpkg-divert --no-rename --remove /usr/bin/nano
  task: {community.general.dpkg_divert: {path: /usr/bin/nano}}
dpkg_selections:
  fixed: true
  before: echo nano install | dpkg --set-selections
  task: {dpkg_selections: {name: nano, selection: hold}}
fail:
  task: {fail: {msg: "{{ text }}"}, ignore_errors: true}
fetch:
  task: {fetch: {src: /srv/in/long.txt, dest: "/run/fetched/{{ 1000000000 | random }}", flat: true}}
file:
  before: cp -r ../in/tree .
  task: {file: {path: /srv/out/tree, owner: daemon, mode: "u=rwX,go=", recurse: true}}
file/absent:
  before: cp -r ../in/tree .
  task: {file: {path: /srv/out/tree, state: absent}}
find:
  task: {find: {paths: /srv/in/tree, patterns: "*.conf", recurse: true}}
find/checksum:
  task: {find: {paths: /srv/in/tree, get_checksum: true, recurse: true}}
find/contains:
  task: {find: {paths: /srv/in/tree, contains: '.*caf', recurse: true}}
gather_facts: {fixed: true, task: {gather_facts: {}}}
get_url:
  task: {get_url: {url: "http://127.0.0.1:8000/in/long.txt", dest: /srv/out/}}
getent:
  before: sed -i /^many/d /etc/protocols; seq -f 'many%g 253' $some >>/etc/protocols
  task: {getent: {database: protocols}}
git:
  before: have git; cp -r ../in/tree origin; cd origin; git init -q; git add .; git -c user.name=a -c user.email=a@example.com commit -qm all
  task: {git: {repo: /srv/out/origin, dest: /srv/out/clone}}
group:
  fixed: true
  before: groupdel team || true
  task: {group: {name: team}}
group_by:
  task: {group_by: {key: "by_{{ item }}"}, loop: "{{ words[:few] }}"}
hostname:
  fixed: true
  before: hostnamectl hostname vm1
  task: {hostname: {name: other}}
import_role: {task: {import_role: {name: steps}}}
import_tasks: {task: {import_tasks: steps.yml}}
include_role: {task: {include_role: {name: steps}}}
include_tasks: {task: {include_tasks: steps.yml}}
include_vars: {task: {include_vars: records.yml}}
ini_file:
  before: cp ../in/settings.ini .
  task: {community.general.ini_file: {path: /srv/out/settings.ini, section: section0, option: key5, value: new}}
iptables:
  before: have iptables; { echo '*raw'; seq -f '-A OUTPUT -p udp --dport %g -j ACCEPT' $few; echo COMMIT; } | iptables-restore
  task: {iptables: {table: raw, chain: OUTPUT, protocol: udp, destination_port: "5000", jump: ACCEPT}}
known_hosts:
  before: keys $n 'web# ' >hosts
  task: {known_hosts: {path: /srv/out/hosts, name: web1, key: web1 ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4}}
lineinfile:
  before: cp ../in/long.txt .
  task: {lineinfile: {path: /srv/out/long.txt, regexp: '^#?\s*key7\s*=', line: key7 = new}}
locale_gen:
  fixed: true
  before: echo '# en_IE ISO-8859-1' >/etc/locale.gen; rm -f /usr/lib/locale/locale-archive
  task: {community.general.locale_gen: {name: en_IE}}
meta: {fixed: true, task: {meta: clear_facts}}
modprobe:
  fixed: true
  # A container can load no module, but one that is built in needs no loading.
  alone: true # Ansible's reads /proc/modules, which not every kernel has
  before: |
    mkdir -p /lib/modules/$(uname -r); echo kernel/fs/inside.ko >/lib/modules/$(uname -r)/modules.builtin; rm -f /etc/modules-load.d/inside.conf
  task: {community.general.modprobe: {name: inside, persistent: present}}
mount:
  before: umount /mnt || true; seq -f 'tmpfs /media/%g tmpfs noauto 0 0' $some >fstab
  task: {ansible.posix.mount: {path: /mnt, src: tmpfs, fstype: tmpfs, fstab: /srv/out/fstab, state: mounted}}
openssh_keypair:
  fixed: true
  task: {community.crypto.openssh_keypair: {path: /srv/out/key, type: ed25519}}
package:
  task: {package: {name: *base}}
package_facts: {fixed: true, task: {package_facts: {manager: apt}}}
pause: {fixed: true, task: {pause: {prompt: "no terminal, so no wait"}}}
ping:
  task: {ping: {data: "{{ text }}"}}
pip:
  fixed: true
  before: have python3-pip python3-packaging
  task: {pip: {name: packaging, break_system_packages: true, extra_args: --no-index}}
raw:
  task: {raw: cat /srv/in/lines.txt}
reboot:
  fixed: true
  # The machine stays up: this shutdown only counts.
  before: |
    echo 1 >boots; printf '#!/bin/sh\necho 2 >/srv/out/boots\n' >shutdown; chmod +x shutdown
  task: {reboot: {search_paths: [/srv/out], boot_time_command: cat /srv/out/boots}}
replace:
  before: cp ../in/long.txt .
  task: {replace: {path: /srv/out/long.txt, regexp: '^key(\d+)0 = (\w+)', replace: 'key\1 = \2'}}
rpm_key:
  fixed: true
  before: have rpm; rpm -e --allmatches gpg-pubkey || true
  task: {rpm_key: {key: /srv/kit/rpm_key/files/one.asc}}
script:
  task: {script: script.sh}
service:
  fixed: true
  before: &stopped systemctl stop cron; systemctl reset-failed
  task: {service: {name: cron, state: started}}
service_facts: {fixed: true, task: {service_facts: {}}}
set_fact:
  task: {set_fact: {kept: "{{ records }}"}}
set_stats:
  task: {set_stats: {data: {kept: "{{ records }}"}}}
setup: {fixed: true, task: {setup: {}}}
shell:
  task: {shell: {cmd: sort | uniq, stdin: "{{ text }}"}}
slurp:
  task: {slurp: {src: /srv/in/long.txt}}
stat:
  task: {stat: {path: /srv/in/long.txt}}
synchronize:
  before: have rsync
  task: {ansible.posix.synchronize: {src: tree, dest: /srv/out/}}
sysctl:
  before: seq -f 'net.many.key%g = 1' $some >sysctl.conf
  task: {ansible.posix.sysctl: {name: net.ipv4.ip_default_ttl, value: "70", sysctl_file: /srv/out/sysctl.conf, reload: false}}
systemd_service:
  fixed: true
  before: *stopped
  task: {systemd_service: {name: cron, state: started, enabled: true}}
tempfile: {fixed: true, task: {tempfile: {path: /srv/out}}}
template:
  task: {template: {src: page.j2, dest: /srv/out/page}}
timezone:
  fixed: true
  before: timedatectl set-timezone Etc/UTC
  task: {community.general.timezone: {name: Asia/Tokyo}}
ufw:
  fixed: true
  before: have ufw; ufw delete allow 8080/tcp
  task: {community.general.ufw: {rule: allow, port: "8080", proto: tcp}}
unarchive:
  before: tar -czf tree.tgz -C ../in tree
  task: {unarchive: &tree {src: /srv/out/tree.tgz, dest: /srv/out, remote_src: true}}
unarchive/same:
  before: tar -czf tree.tgz -C ../in tree; tar -xf tree.tgz
  task: {unarchive: *tree}
unarchive/zip:
  before: have unzip; python3 -m zipfile -c tree.zip ../in/tree
  task: {unarchive: {src: /srv/out/tree.zip, dest: /srv/out, remote_src: true}}
uri:
  task: {uri: {url: "http://127.0.0.1:8000/in/vars.json"}}
user:
  fixed: true
  before: userdel -r guest || true
  task: {user: {name: guest, groups: [adm, sudo]}}
validate_argument_spec:
  task: {validate_argument_spec: {argument_spec: {paths: {type: list, elements: path}}}}
wait_for:
  task: {wait_for: {path: /srv/in/lines.txt, search_regex: 'key\d+ = .* {{ n - 1 }}$', timeout: 60}}
wait_for_connection: {fixed: true, task: {wait_for_connection: {}}}
win_command: &windows {skip: It needs a Windows host.}
win_copy: *windows
win_file: *windows
win_ping: *windows
win_powershell: *windows
win_service: *windows
win_shell: *windows
win_stat: *windows
win_template: *windows
yum_repository:
  before: for i in $(seq $few); do printf '[r%s]\nname = r\nbaseurl = file:///srv/r\n\n' $i; done >many.repo
  task: {yum_repository: {name: last, description: last, baseurl: "file:///srv/last", file: many, reposdir: /srv/out}}
