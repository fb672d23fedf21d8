- hosts: localhost
  gather_facts: false
  vars:
    w: "{{ workdir }}"
  tasks:
    - shell: |
        set -e
        mkdir -p app/bin app/locked tar zip stripped dry trap outside evil/door
        echo run > app/bin/run; chmod 755 app/bin/run; echo conf > 'app/a b'; ln -s bin/run app/link; : > app/locked/f
        touch -t 202001010000 app/bin/run 'app/a b' app/locked/f app/bin app/locked app
        tar -czf app.tgz app; zip -qry app.zip app
        echo x > evil/door/planted; tar -cf door.tar -C evil door/planted; ln -s ../outside trap/door
        (cd evil; tar -cPf ../dots.tar ../app/bin/run)
        head -c 100 app.tgz > cut.tgz
      args: {chdir: "{{ w }}"}
    - {unarchive: {src: "{{ w }}/app.tgz", dest: "{{ w }}/dry"}, check_mode: true, register: dry}
    - {unarchive: {src: "{{ w }}/app.tgz", dest: "{{ w }}/tar", list_files: true}, loop: [1, 2], register: tar}
    - {unarchive: {src: "{{ w }}/app.zip", dest: "{{ w }}/zip", remote_src: true, exclude: [app/link], list_files: true}, loop: [1, 2], register: zip}
    - unarchive: {src: "{{ w }}/app.tgz", dest: "{{ w }}/stripped", remote_src: true, extra_opts: [--strip-components=1], mode: go-rwx}
      loop: [1, 2]
      register: stripped
    - {stat: {path: "{{ w }}/stripped/bin/run"}, register: run}
    - file: {path: "{{ w }}/zip/app/bin", mode: "0710"}
    - unarchive: {src: "{{ w }}/app.zip", dest: "{{ w }}/zip", remote_src: true, exclude: [app/link]}
    - {stat: {path: "{{ w }}/zip/app/bin"}, register: spared}
    - {shell: "mkdir -p sparse/app/bin; chmod 755 sparse/app/bin; tar -cf run.tar app/bin/run", args: {chdir: "{{ w }}"}}
    - unarchive: {src: "{{ w }}/run.tar", dest: "{{ w }}/sparse", remote_src: true, mode: "0700"}
    - {stat: {path: "{{ w }}/sparse/app/bin"}, register: implied, failed_when: "implied.stat.mode != '0755'"}
    - {stat: {path: "{{ w }}/stripped"}, register: top}
    - copy: {dest: "{{ w }}/tar/app/a b", content: edited}
    - unarchive: {src: "{{ w }}/app.tgz", dest: "{{ w }}/tar", keep_newer: true}
    - set_fact: {kept: "{{ lookup('file', w ~ '/tar/app/a b') }}"}
    - {unarchive: {src: "{{ w }}/app.tgz", dest: "{{ w }}/tar"}, register: restored}
    - {unarchive: {src: "{{ w }}/app.tgz", dest: "{{ w }}/dry", creates: "{{ w }}/tar"}, register: guarded}

    - name: Unpacking
      assert:
        that:
          - dry is changed and guarded is skipped
          - (tar.results + zip.results + stripped.results) | map(attribute='changed') | list == [true, false] * 3
          - "'app/a b' in tar.results[0].files and 'app/a b' in zip.results[0].files"
          - (w ~ '/tar/app/link') is link and (w ~ '/zip/app/link') is not exists
          - run.stat.mode == '0700' and top.stat.mode == '0700' and spared.stat.mode == '0710'
          - kept == 'edited' and restored is changed and lookup('file', w ~ '/tar/app/a b') == 'conf'

    - {shell: "mkdir launched; { echo '#!/bin/sh'; cat app.zip; } >app.jar; zip -qA app.jar", args: {chdir: "{{ w }}"}}
    - unarchive: {src: "{{ w }}/app.jar", dest: "{{ w }}/launched", remote_src: true}
    - assert: {that: "lookup('file', w ~ '/launched/app/a b') == 'conf'"}

    - {shell: "echo text | gzip >plain.gz; echo Not Found >page.tar; tar -cf empty.tar -T /dev/null", args: {chdir: "{{ w }}"}}
    - name: What holds no files is refused
      unarchive: {src: "{{ w }}/{{ item }}", dest: "{{ w }}/dry", remote_src: true}
      loop: [plain.gz, page.tar, empty.tar]
      register: hollow
      ignore_errors: true
    - assert: {that: "hollow.results | select('failed') | length == 3"}

    # Ansible unpacks some of these.
    - name: An archive that is cut off, or that leads outside, changes nothing
      unarchive: {src: "{{ w }}/{{ item[0] }}", dest: "{{ w }}/{{ item[1] }}", remote_src: true, extra_opts: "{{ item[2:] }}"}
      loop: [[cut.tgz, dry], [dots.tar, dry], [dots.tar, dry, -P], [door.tar, trap]]
      register: bad
      ignore_errors: true
    - {find: {paths: ["{{ w }}/dry", "{{ w }}/outside"], file_type: any, hidden: true}, register: left}
    - assert:
        that:
          - bad.results | select('failed') | length == 4
          - left.matched == 0

    - copy: {dest: "{{ workdir }}/done", content: "done\n"}
