action: community.general.dpkg_divert
functions: |
  divert() { dpkg-divert --quiet --no-rename "$@"; }
keywords: {diff: true}
states:
  none: ""
  plain: echo mine >f
  both: echo mine >f; echo other >f.distrib
  diverted: echo theirs >f.distrib; divert --local /srv/case/f
  replaced: echo theirs >f.distrib; echo mine >f; divert --local /srv/case/f
  held: echo theirs >f.old; echo mine >f; divert --package cron --divert /srv/case/f.old /srv/case/f
  taken: echo mine >f; echo precious >f.distrib; divert --local --divert /srv/case/f.distrib /srv/case/g
  two: echo theirs >f.distrib; divert --local /srv/case/f; divert --local --divert /srv/case/f.old /srv/case/g
generate:
  - states: [none, plain, both, diverted, replaced, held]
    per_state: 3
    chance: 0.45
    always:
      path: [/srv/case/f]
    sometimes:
      state: []
      holder: [LOCAL, cron]
      divert: [/srv/case/f.old]
      rename: [true]
      force: [true]
cases:
  - {state: both, args: {path: /srv/case/f, rename: true}}
  - {state: both, args: {path: /srv/case/f, rename: true, force: true}}
  - {state: replaced, args: {path: /srv/case/f, state: absent, rename: true}}
  - {state: replaced, args: {path: /srv/case/f, state: absent, rename: true, force: true}}
  - {state: diverted, args: {path: /srv/case/f, state: absent, rename: true}}
  - {state: held, args: {path: /srv/case/f, holder: cron, divert: /srv/case/f.old, rename: true}}
  - {state: taken, args: {path: /srv/case/f, rename: true, force: true}}
  - {state: two, args: {path: /srv/case/f, divert: /srv/case/f.old}}
  - {state: plain, args: {path: f}}
  - {state: plain, args: {path: /srv/case/f}, keywords: {become: true, become_user: nobody}}
ignore: ['^files\./var/lib/dpkg/diversions-old$']
except:
  - {at: '^check\.result\.commands$', want: --no-rename --test, why: Ansible shows its own --test in this one command}
  - {at: '^check\.status$|f\.distrib$', case: ^taken, why: Ansible deletes the file of another diversion and then fails}
  - {at: 'dpkg/diversions$|^law\.again', case: ^two, why: Ansible drops the old diversion when dpkg refuses the new one}
