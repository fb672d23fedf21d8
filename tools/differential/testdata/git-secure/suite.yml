# Git over SSH, and signatures. The keys are new each time, and with them the commits' names.
action: ansible.builtin.git
borrow: [git/checkout.sh]
functions: . /run/suite/checkout.sh
setup: |
  install_git
  gpg -q --batch --passphrase '' --quick-generate-key 'a <a@test>' ed25519 cert
  fingerprints() { gpg --list-keys --with-colons | awk -F: '/^fpr/ {print $10}'; }
  gpg -q --batch --passphrase '' --quick-add-key $(fingerprints) ed25519 sign
  fingerprints | tail -n 1 >/run/signer
  git init -q /run/r; cd /run/r
  commit f one; git branch unsigned; git tag -sm note signed-tag
  commit f two -S
  gpgconf --kill all
  ssh-keygen -q -t ed25519 -N '' -f /run/key
  cat /run/key.pub >>/root/.ssh/authorized_keys
states:
  absent: ""
  known: echo "localhost $(</etc/ssh/ssh_host_ed25519_key.pub)" >/root/.ssh/known_hosts
  present: git clone -q file:///run/r w
observe: ssh-keygen -F localhost >/dev/null 2>&1 && echo the server is known; describe | sed -E 's/ [0-9a-f]{7,}//'
before:
  - {raw: cat /run/signer, register: signer}
ignore: ['^files\..*\.git/', '^files\./root/\.(ssh/known_hosts|gnupg)']
scrub: [{text: '\b[0-9a-f]{40}\b', with: COMMIT}]
cases:
  - {state: absent, args: {repo: "root@localhost:/run/r", dest: /srv/case/w, key_file: /run/key}}
  - {state: known, args: {repo: "root@localhost:/run/r", dest: /srv/case/w, key_file: /run/key}}
  - {state: known, args: {repo: "root@localhost:/run/r", dest: /srv/case/w}, keywords: {environment: {GIT_SSH_OPTS: -i /run/key}}}
  - {state: absent, args: {repo: "ssh://localhost/run/r", dest: /srv/case/w, accept_hostkey: true, ssh_opts: -i /run/key}}
  - {state: present, args: {repo: "localhost:/run/r", dest: /srv/case/w, accept_newhostkey: true, key_file: /run/key}}
  - {state: absent, args: {repo: /run/r, dest: /srv/case/w, verify_commit: true}}
  - {state: absent, args: {repo: /run/r, dest: /srv/case/w, verify_commit: true, version: signed-tag, gpg_allowlist: ["{{ signer.stdout | trim }}"]}}
  - {state: present, args: {repo: /run/r, dest: /srv/case/w, verify_commit: true, gpg_allowlist: [ABCD]}}
  - {state: present, args: {repo: /run/r, dest: /srv/case/w, verify_commit: true, version: unsigned}}
  - {state: absent, args: {repo: /run/r, dest: /srv/case/w, verify_commit: true, version: unsigned}}
except:
  - {at: '^(run|again).(files./srv/case/w|observed)', case: '"version":"unsigned"', why: Ansible checks out the files before it checks their signature}
  - {at: ^run.observed$, case: accept_hostkey, why: "Ansible stores the server's key already in check mode"}
