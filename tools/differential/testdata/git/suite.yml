action: ansible.builtin.git
functions: |
  . /run/suite/checkout.sh
  clone() { git clone -q "${@:2}" file:///run/$1 w; cd w; }
  behind() { git reset -q --hard HEAD~; git update-ref refs/remotes/origin/master HEAD; }
setup: |
  install_git
  git init -q /run/r; cd /run/r
  commit f one; git tag light
  commit f two; git tag -am note v2
  git checkout -qb dev; commit g dev
  git checkout -q --detach master; commit f proposal; git update-ref refs/pull/1/head HEAD
  git checkout -q master; commit f three
  git clone -q --bare /run/r /run/twin
  git init -q /run/part; cd /run/part; commit p one
  git init -q /run/whole; cd /run/whole; git submodule -q add /run/part part; commit f one
  cd /run/part; commit p two
states:
  absent: ""
  current: clone r
  behind: clone r; behind
  detached: clone r; git checkout -q light
  other-default: clone r; git checkout -q light; git remote set-head origin dev
  modified: clone r; behind; echo mine >f; echo mine >untracked
  in-the-way: clone r; echo mine >g
  ahead: clone r; commit f mine
  own-upstream: clone r; git branch -q --track dev origin/master
  branch-gone: clone r; git update-ref refs/remotes/origin/gone HEAD~; git checkout -q gone
  branch-unknown: clone r; git checkout -qb mine
  moved-tag: clone r; git tag -f light HEAD >/dev/null
  shallow: clone r --depth 1 --branch v2
  shallow-branch: clone r --depth 1
  other-address: clone twin
  other-remote: clone r --origin up
  instead-of: clone r; behind; git config url.file:///run/.insteadOf short:; git remote set-url origin short:r
  pull-requests: clone r; git config --add remote.origin.fetch '+refs/pull/*/head:refs/remotes/origin/pr/*'
  bare: clone r --bare; git update-ref refs/heads/master master~
  not-empty: mkdir w; echo mine >w/f
  hollow: git clone -q file:///run/twin .; mkdir -p w/.git
  separate: mkdir store; ln -s store via; clone r --separate-git-dir store/s.git
  archived: clone r; git archive -o ../a.tar HEAD
  submodule: clone whole --recursive
  submodule-missing: clone whole
  submodule-modified: clone whole --recursive; echo mine >part/p
observe: describe
ignore: ['^files\..*\.git/', '^files\./srv/case/w/(HEAD|FETCH_HEAD|config|objects|refs|packed-refs|shallow)']
generate:
  - states: [absent, current, behind, detached]
    chance: 0.2
    always:
      repo: [/run/r]
      dest: [/srv/case/w]
      version: [HEAD, dev, light, v2, origin/dev]
    sometimes:
      depth: [1]
      force: [true]
      single_branch: [true]
cases:
  - {state: absent, args: {repo: /run/r, dest: /srv/case/w, version: nothing}}
  - {state: absent, args: {repo: /run/none, dest: /srv/case/w}}
  - {state: absent, args: {name: /run/r, clone: false, version: v2}, keywords: {diff: true}}
  - {state: absent, args: {repo: /run/r, dest: /srv/case/w, remote: up, umask: "077", reference: $STORE, executable: /usr/bin/git}, keywords: {diff: true, environment: {STORE: /run/twin}}}
  - {state: absent, args: {repo: "file://$STORE", dest: /srv/case/w}, keywords: {environment: {STORE: /run/twin}}}
  - {state: absent, args: {repo: /run/r, dest: /srv/case/w, depth: 1, version: master~1}}
  - {state: absent, args: {repo: /run/r, dest: /srv/case/w, depth: 1, version: dev}}
  - {state: absent, args: {repo: /run/r, dest: /srv/case/w, refspec: "+refs/pull/*:refs/remotes/origin/pull/*", version: origin/pull/1/head}}
  - {state: absent, args: {repo: /run/r, dest: /srv/case/w, bare: true, remote: up}}
  - {state: absent, args: {repo: /run/r, dest: /srv/case/w, bare: true, version: dev, archive: /srv/case/a.tar}}
  - {state: absent, args: {repo: /run/r, dest: /srv/case/w, archive: /srv/case/a.gz, archive_prefix: p/, umask: "027"}}
  - {state: absent, args: {repo: /run/r, dest: /srv/case/w, separate_git_dir: /srv/case/s.git/}}
  - {state: absent, args: {repo: /run/whole, dest: /srv/case/w}}
  - {state: absent, args: {repo: /run/whole, dest: /srv/case/w, recursive: false}}
  - {state: absent, args: {repo: /run/whole, dest: /srv/case/w, track_submodules: true}}
  - {state: current, args: {repo: /run/r, dest: /srv/case/w, refspec: refs/pull/1/head, version: FETCH_HEAD}}
  - {state: current, args: {repo: /run/r/, dest: /srv/case/w, separate_git_dir: /srv/case/s.git}}
  - {state: current, args: {repo: /run/r, dest: /srv/case/w, update: false, version: light, archive: /srv/case/a.tar}}
  - {state: behind, args: {repo: /run/r, dest: /srv/case/w}, keywords: {diff: true}}
  - {state: other-default, args: {repo: /run/r, dest: /srv/case/w}}
  - {state: modified, args: {repo: /run/r, dest: /srv/case/w}}
  - {state: modified, args: {repo: /run/r, dest: /srv/case/w, force: true}}
  - {state: in-the-way, args: {repo: /run/r, dest: /srv/case/w, version: dev}}
  - {state: ahead, args: {repo: /run/r, dest: /srv/case/w, version: master}}
  - {state: own-upstream, args: {repo: /run/r, dest: /srv/case/w, version: dev}}
  - {state: branch-gone, args: {repo: /run/r, dest: /srv/case/w}}
  - {state: branch-unknown, args: {repo: /run/r, dest: /srv/case/w}}
  - {state: moved-tag, args: {repo: /run/r, dest: /srv/case/w}}
  - {state: moved-tag, args: {repo: /run/r, dest: /srv/case/w, version: light, force: true}}
  - {state: shallow, args: {repo: /run/r, dest: /srv/case/w, depth: 1, version: light}}
  - {state: shallow-branch, args: {repo: /run/r, dest: /srv/case/w, depth: 1, version: dev}}
  - {state: shallow-branch, args: {repo: /run/r, dest: /srv/case/w, depth: 1, version: origin/master}}
  - {state: other-address, args: {repo: /run/r, dest: /srv/case/w}}
  - {state: other-remote, args: {repo: /run/r, dest: /srv/case/w}}
  - {state: instead-of, args: {repo: "short:r", dest: /srv/case/w}}
  - {state: pull-requests, args: {repo: /run/r, dest: /srv/case/w, version: origin/pr/1}}
  - {state: bare, args: {repo: /run/r, dest: /srv/case/w, bare: true}}
  - {state: not-empty, args: {repo: /run/r, dest: /srv/case/w}}
  - {state: hollow, args: {repo: /run/r, dest: /srv/case/w, version: dev}}
  - {state: separate, args: {repo: /run/r, dest: /srv/case/w, separate_git_dir: /srv/case/via/s.git}}
  - {state: archived, args: {repo: /run/r, dest: /srv/case/w, archive: /srv/case/a.tar}}
  - {state: submodule, args: {repo: /run/whole, dest: /srv/case/w, track_submodules: true, force: true}}
  - {state: submodule-missing, args: {repo: /run/whole, dest: /srv/case/w}}
  - {state: submodule-modified, args: {repo: /run/whole, dest: /srv/case/w, force: true}}
except:
  - {at: '(result.(remote_url_changed|changed)|^again.status)$', case: ^instead-of, why: "Ansible compares the address after insteadOf with the one before it, and so changes on every run"}
  - {at: ^again.status$, case: '^absent .*track_submodules', why: Ansible takes the submodule that it has moved for a local modification}
  - {at: '^check.result.rc$|^(run|again).result.rc$', case: ^branch-unknown, why: "Ansible fails only after it has fetched, with another command's status"}
  - {at: ^check.result.rc$, case: ^other-remote, why: "Ansible's check has a status for this failure, and its run has none"}
  - {at: '^(check|run).(observed|result.diff.prepared)', case: '^behind .*"diff"', why: "Ansible fetches in check mode, to show the difference"}
