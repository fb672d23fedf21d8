action: ansible.builtin.apt_repository
functions: |
  line='deb [trusted=yes] file:///srv/repo ./' list=/etc/apt/sources.list.d/mine.list
setup: |
  mkdir /srv/repo
  printf 'Package: dv-app\nVersion: 1\nArchitecture: all\nFilename: ./x.deb\nSize: 1\n' >/srv/repo/Packages
  echo '# nothing' >/etc/apt/sources.list
  apt-get -qq update
states:
  absent: ""
  alone: echo "$line" >$list
  in-main-list: |
    printf '# first\n%s # why\n' "$line" >/etc/apt/sources.list
  disabled: |
    printf '# %s # why\n' "$line" >$list
  twice: printf '%s\n# %s\n' "$line" "$line" >$list
  others: echo 'deb-src [trusted=yes] file:///srv/repo ./' >$list; chmod 640 $list
  untidy: printf '#note\r\ndeb   [trusted=yes]\tfile:///srv/repo ./\r\n' >$list
  empty-file: touch $list
  link: echo '# kept' >real; ln -s /srv/case/real $list
  ppa: echo 'deb https://ppa.launchpadcontent.net/dv/ppa/ubuntu noble main' >$list
observe: ls /var/lib/apt/lists | grep Packages || true
cases:
  - {state: absent, args: {repo: &line "deb [trusted=yes] file:///srv/repo ./"}}
  - {state: absent, args: {repo: "deb  [trusted=yes]\n  file:///srv/repo ./ # note\n", mode: "0600", update_cache: false}}
  - {state: absent, args: {repo: "deb [arch=amd64 signed-by=/k.gpg] tor+https://me:pw@example.org/a-b stable main", update_cache: false}}
  - {state: absent, args: {repo: "deb mirror+file:///etc/mirrors stable main", update_cache: false, install_python_apt: false}}
  - {state: absent, args: {repo: "deb file:///srv/none ./", update_cache_retries: 1, update_cache_retry_max_delay: 0}}
  - {state: absent, args: {repo: rpm x y}}
  - {state: others, args: {repo: "deb file:///srv/none ./", filename: mine, update_cache_retries: 1, update_cache_retry_max_delay: 0}}
  - {state: others, args: {repo: *line, filename: mine, update_cache: false}}
  - {state: others, args: {repo: *line, filename: mine, mode: "0600", update_cache: false}}
  - {state: alone, args: {repo: *line, filename: other, mode: "0600"}}
  - {state: alone, args: {repo: *line, state: absent}}
  - {state: in-main-list, args: {repo: *line, state: absent, mode: "0600", update_cache: false}}
  - {state: disabled, args: {repo: *line, mode: "0600", update_cache: false}}
  - {state: twice, args: {repo: *line, update_cache: false}}
  - {state: twice, args: {repo: *line, state: absent, update_cache: false}}
  - {state: untidy, args: {repo: *line, state: absent, update_cache: false}}
  - {state: empty-file, args: {repo: *line, filename: mine, update_cache: false}}
  - {state: link, args: {repo: *line, filename: mine, update_cache: false}}
  - {state: ppa, args: {repo: "ppa:dv", codename: noble, validate_certs: false}}
  - {state: ppa, args: {repo: "ppa:dv/ppa", codename: noble, state: absent, update_cache: false}}
ignore:
  - ^files\./var/(lib|cache)/apt
except:
  - {at: \.files\./etc/apt/sources\.list$, got: ^$, want: content=kept, why: Ansible writes every list again whether or not it has changed}
  - {at: '\.status$|mine\.list$', case: '^twice .*\./","update', why: Ansible enables a commented copy of a line that is there}
  - {at: mine\.list$, case: ^untidy, got: '#note', why: Ansible reformats the other lines}
