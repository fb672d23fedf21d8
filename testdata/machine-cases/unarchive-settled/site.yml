# A destination that is right is left without a trial, and each way of being wrong is still seen.
- hosts: all
  gather_facts: false
  tasks:
    - shell: |
        set -e
        mkdir -p /srv/from/top/sub/deep /srv/outside; cd /srv/from
        echo text >top/sub/deep/f; echo text >'top/é "quoted"'; echo text >top/plain; ln top/plain top/hard; ln -s plain top/link
        tar -cf ../whole.tar --owner=nobody-here:4321 --group=daemon top
        tar -czf ../bare.tgz top/sub/deep/f top/plain
        tar -cf ../dot.tar .
        printf '#!/bin/sh\n[ "$1" != -x ] || echo x >>/srv/trials\nexec /usr/bin/tar "$@"\n' | install /dev/stdin /usr/local/bin/tar
    - include_tasks: one.yml
      loop:
        - {src: whole.tar, spoil: chown -h 7 top/link}
        - {src: whole.tar, spoil: chown 7 top/sub}
        - {src: whole.tar, spoil: chgrp 7 top/sub/deep}
        - {src: whole.tar, spoil: chown 7 top/sub/deep/f}
        - {src: whole.tar, spoil: chmod 600 top/é*}
        - {src: whole.tar, spoil: chmod 700 top/sub}
        - {src: whole.tar, spoil: ln -sf hard top/link}
        - {src: whole.tar, spoil: echo next >top/plain; touch -r /srv/from/top/plain top/plain}
        - {src: whole.tar, spoil: chown 7 top/sub/deep/f, with: {owner: bin}}
        - {src: whole.tar, spoil: chgrp 7 top/sub/deep/f, with: {owner: bin}}
        - {src: whole.tar, spoil: chmod 600 top/sub/deep/f, with: {mode: "u=rwX,go="}, harmless: true}
        - {src: whole.tar, spoil: chmod 640 top/sub/deep/f, with: {mode: "u=rwX,go="}}
        - {src: whole.tar, spoil: chown 7 ., with: {owner: bin, extra_opts: [--strip-components=1]}}
        - {src: dot.tar, spoil: chmod 700 .}
        - {src: bare.tgz, spoil: chown 7 top, with: {owner: bin}}
        - {src: bare.tgz, spoil: chown 7 top/sub, harmless: true}
        - {src: bare.tgz, spoil: mv top/sub /srv/outside; ln -s /srv/outside/sub top/sub, refused: true}
