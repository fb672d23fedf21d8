action: community.general.ini_file
userlands: true
states:
  absent: ""
  present: printf 'top=1\n[a]\n;port = 0\nport=1\nflag\n\n# next\n[ b ]\nid = 1\n[b]\nid = 2\n' >f
  crlf: printf '\xef\xbb\xbf[a]\r\nport = 1' >f
  link: printf '[a]\nport = 1\n' >real; chmod 640 real; ln -s real f
cases:
  - {state: absent, args: {path: /srv/case/a/f, section: a, option: port, value: 1, mode: "0600", owner: daemon, group: adm}, keywords: {diff: true}}
  - {state: absent, args: {path: /srv/case/f, section: a, option: port, value: 1, create: false, attributes: "-i"}}
  - {state: absent, args: {path: /srv/case/f, section: a, state: absent, seuser: a, serole: b, setype: c, selevel: d}}
  - {state: present, args: {path: /srv/case/f, section: a, option: port, values: [2, 1, 3], no_extra_spaces: true, backup: true}, keywords: {diff: true}}
  - {state: present, args: {path: /srv/case/f, section: a, option: port, value: 1, ignore_spaces: true, modify_inactive_option: false, mode: "0600"}, keywords: {diff: true}}
  - {state: present, args: {path: /srv/case/f, section: a, option: port, value: 0, exclusive: false, ignore_spaces: true}}
  - {state: present, args: {path: /srv/case/f, section: a, option: port, allow_no_value: true, unsafe_writes: true}}
  - {state: present, args: {path: /srv/case/f, section: b, section_has_values: [{option: id, value: 2}], state: absent}}
  - {state: present, args: {path: /srv/case/f, section: b, section_has_values: [{option: id, values: [3]}], option: x, value: y}}
  - {state: crlf, args: {path: /srv/case/f, section: a, option: port, value: 1}, keywords: {diff: true}}
  - {state: link, args: {path: /srv/case/f, section: a, option: port, value: 2}}
  - {state: link, args: {path: /srv/case/f, section: a, option: port, value: 2, follow: true, mode: "0600", owner: daemon}}
