action: ansible.builtin.yum_repository
functions: |
  repo=/etc/yum.repos.d/dv.repo
setup: mkdir /etc/yum.repos.d
states:
  absent: ""
  no-folder: rmdir /etc/yum.repos.d
  same: printf '[dv]\nname=D\nbaseurl=http://a\n  http://b\n' >$repo
  same-untidy: printf '# note\r\n[dv] ; note\r\nName:D\r\n\r\nbaseurl = http://a\r\n# between\r\n\thttp://b\r\n' >$repo
  among-others: printf '[a]\nname = A\n\n[dv]\ncost = 1\n\n[z]\nname = Z\n\n' >$repo; chmod 640 $repo
  commented: printf '[dv]\ncost=1\n\n# about z\n[z]\nname=Z\n' >$repo
  link: printf '[dv]\ncost=1\n' >real; ln -s /srv/case/real $repo
cases:
  - state: absent
    args:
      {name: dv, description: D, baseurl: "http://a/$basearch", async: true, bandwidth: 0, cost: 10, countme: true,
       deltarpm_metadata_percentage: 1, deltarpm_percentage: 2, enabled: false, enablegroups: "yes", exclude: [a*, b], failovermethod: priority,
       gpgcakey: k, gpgcheck: 1, gpgkey: [file:///a, file:///b], http_caching: none, include: i, includepkgs: "c,d", ip_resolve: "4",
       keepalive: false, metadata_expire: 6h, metadata_expire_filter: never, metalink: m, mirrorlist: l, mirrorlist_expire: 3,
       module_hotfixes: true, password: s3cret, priority: 5, protect: false, proxy: _none_, proxy_password: 50%x, proxy_username: p,
       repo_gpgcheck: false, retries: 4, s3_enabled: false, skip_if_unavailable: true, ssl_check_cert_permissions: false, ca_cert: /ca,
       client_cert: /cert, client_key: /key, validate_certs: false, throttle: 1M, timeout: 9, ui_repoid_vars: v, username: u}
  - {state: absent, args: {name: dv, description: D, mirrorlist: l, baseurl: [], proxy: "", exclude: []}}
  - {state: absent, args: {name: dv, description: D, metalink: m, file: other, reposdir: /srv/case, mode: "0600", owner: daemon, group: adm, unsafe_writes: true}}
  - {state: absent, args: {name: dv, description: D, metalink: m, seuser: u, serole: r, setype: t, selevel: s0, attributes: ""}}
  - {state: absent, args: {name: dv, description: D}}
  - {state: absent, args: {name: dv, description: D, metalink: m, ip_resolve: both}}
  - {state: no-folder, args: {name: dv, state: absent}}
  - {state: same, args: &same {name: dv, description: D, baseurl: [http://a, http://b]}}
  - {state: same, args: {name: dv, description: D, baseurl: [http://a, http://b], mode: "0600"}}
  - {state: same, args: {name: dv, state: absent}}
  - {state: same-untidy, args: *same}
  - {state: among-others, args: *same}
  - {state: among-others, args: {name: dv, state: absent, mode: "0600"}}
  - {state: commented, args: {name: dv, state: absent}}
  - {state: link, args: *same}
except:
  - {at: ^run\.files\./etc/yum, case: '^(commented|among-others .*baseurl)', why: Ansible drops the file's comments and moves the section to its end}
