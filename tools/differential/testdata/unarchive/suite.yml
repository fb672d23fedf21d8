action: ansible.builtin.unarchive
userlands: true
setup: |
  apt-get install -y unzip zip xz-utils bzip2 zstd
  mkdir -p made/app/{bin,etc,empty}; cd made
  echo run >app/bin/run; echo conf >app/etc/conf; echo readme >app/README; ln -s bin/run app/link
  chmod 755 app/bin/run; chmod 640 app/etc/conf; chmod 750 . app/etc; chown -h bin:bin app/etc app/etc/conf
  find . -exec touch -h -d '2020-02-02 02:02:02' {} +
  zip -qry ../app.zip app; zip -qD ../implied.zip app/etc/conf
  ln app/README app/twin; touch -d '2020-02-02 02:02:02' app
  tar --sort=name -cf ../app.tar app; tar --sort=name -czf ../dot.tar.gz .; tar -czf ../implied.tar.gz app/etc/conf
  cd ..; rm -r made; gzip -k app.tar; xz -k app.tar; bzip2 -k app.tar; zstd -q app.tar
  head -c 4000 app.tar >cut.tar; echo text | gzip >single.gz; mkdir f
observe: find f/ -type d ! -newermt 2021-01-01 -printf 'dated %p %TF\n' | sort
states:
  empty: ""
  unpacked: tar -C f -xf app.tar
  unzipped: unzip -qd f app.zip
  edited: tar -C f -xf app.tar; echo mine >f/app/etc/conf; touch -d 2022-01-01 f/app/etc/conf; rm f/app/twin; echo extra >f/app/extra
  other-owner: tar -C f -xf app.tar; chown -hR nobody f/app; chmod 700 f/app/bin
  link-to-file: mkdir -p f/app; echo real >real; ln -s ../../real f/app/README; ln -s /dev/full f/app/link
  link-inside: mkdir -p f/app f/real; ln -s ../real f/app/etc
  link-outside: mkdir -p f/app real; ln -s ../../real f/app/etc
  linked-dest: mv f real; ln -s real f
  inheriting: mkdir -p f/app; chgrp daemon f/app; chmod 2775 f/app; setfacl -dm u:nobody:rwx f/app
  own-folder: chown nobody f
generate:
  - states: [empty, unpacked, edited, other-owner, link-to-file, inheriting]
    per_state: 2
    always: {src: [/srv/case/app.tar.gz, /srv/case/dot.tar.gz, /srv/case/implied.tar.gz], dest: [/srv/case/f], remote_src: [true]}
    sometimes: {owner: [daemon], group: [daemon], mode: ["0750", go-r], list_files: [true], exclude: [[app/bin/], ["*/READ*", "*/twin"]]}
  - states: [empty, unzipped, edited, inheriting]
    per_state: 2
    always: {src: [/srv/case/app.zip, /srv/case/implied.zip], dest: [/srv/case/f], remote_src: [true]}
    sometimes: {owner: [daemon], mode: ["0750"], list_files: [true], include: [["app/etc/*"]]}
cases:
  - {state: empty, args: {src: /srv/case/app.tar, dest: /srv/case/f, copy: false, io_buffer_size: 512, validate_certs: false}}
  - {state: empty, args: {src: /srv/case/app.tar.xz, dest: /srv/case/f/, remote_src: true, include: [app/etc]}}
  - {state: empty, args: {src: /srv/case/app.tar.bz2, dest: /srv/case/f, remote_src: true, unsafe_writes: true, seuser: system_u, serole: object_r, setype: etc_t, selevel: s0}}
  - {state: empty, args: {src: /srv/case/app.tar.zst, dest: /srv/case/f, remote_src: true}}
  - {state: empty, args: {src: sent.tar.gz, dest: /srv/case/f, decrypt: false, attributes: +d}}
  - {state: empty, args: {src: /srv/case/cut.tar, dest: /srv/case/f, remote_src: true}}
  - {state: empty, args: {src: /srv/case/single.gz, dest: /srv/case/f, remote_src: true}}
  - {state: empty, args: {src: /srv/case/app.tar, dest: /srv/case/f, remote_src: true, extra_opts: [--strip-components=1], owner: daemon, list_files: true}}
  - {state: empty, args: {src: /srv/case/app.tar, dest: /srv/case/f, remote_src: true, extra_opts: [--transform, "s/^app/$NAME/"]}, keywords: {environment: {NAME: named}}}
  - {state: empty, args: {src: /srv/case/app.zip, dest: /srv/case/f, remote_src: true, extra_opts: [-j], exclude: [app/link]}}
  - {state: unpacked, args: {src: /srv/case/app.tar, dest: /srv/case/f, remote_src: true, creates: /srv/case/f/app}}
  - {state: edited, args: {src: /srv/case/app.tar, dest: /srv/case/f, remote_src: true, keep_newer: true}}
  - {state: edited, args: {src: /srv/case/app.zip, dest: /srv/case/f, remote_src: true, keep_newer: true}}
  - {state: edited, args: {src: /srv/case/implied.tar.gz, dest: /srv/case/f, remote_src: true, extra_opts: [--backup]}}
  - {state: link-inside, args: {src: /srv/case/app.tar, dest: /srv/case/f, remote_src: true}}
  - {state: link-inside, args: {src: /srv/case/implied.zip, dest: /srv/case/f, remote_src: true}}
  - {state: link-outside, args: {src: /srv/case/implied.tar.gz, dest: /srv/case/f, remote_src: true}}
  - {state: link-outside, args: {src: /srv/case/app.tar, dest: /srv/case/f, remote_src: true, extra_opts: [--keep-directory-symlink]}}
  - {state: link-to-file, args: {src: /srv/case/app.zip, dest: /srv/case/f, remote_src: true}}
  - {state: linked-dest, args: {src: /srv/case/app.tar, dest: /srv/case/f, remote_src: true, owner: daemon}}
  - {state: own-folder, args: {src: /srv/case/app.tar, dest: /srv/case/f, remote_src: true}, keywords: &nobody {become: true, become_user: nobody}}
  - {state: own-folder, args: {src: /srv/case/app.zip, dest: /srv/case/f, remote_src: true}, keywords: *nobody}
# The commands are each program's own, and unzip's output names a temporary file.
vary: ['^result\.extract_results\.(cmd|out|err)$']
except:
  - {at: 'result\.src$', want: STAGED, why: "Ansible names its temporary copy, which is gone by then"}
  - {at: '^(run|again)\.', case: '^link-inside .*app\.tar', why: "GNU tar replaces a link to a directory, such as /lib, by a directory"}
  - {at: '^(check|run|again)\.', case: '^link-outside .*implied', why: Ansible writes outside dest}
  - {at: '^again\.(status|observed|files)', case: 'app\.zip|implied\.zip|keep_newer', why: Ansible unpacks again on every run}
  - {at: '^(check|run)\.(status|observed)$', case: 'keep_newer.*app\.zip', why: "Ansible unpacks for a directory's owner, which unzip does not set"}
  - {at: '^run\.(result\.extract_results|observed)', case: '^unzipped .*(owner|mode)', why: Ansible unpacks files again that differ only in the task's attributes}
  - {at: '^check\.status$', case: single\.gz, why: check mode tells that it is no archive}
  - {at: '^(check|run|again)\.', userland: busybox, why: "Ansible refuses BusyBox's tar, which lacks options and, like its unzip, sets fewer times. The laws hold"}
