- hosts: localhost
  gather_facts: false
  vars:
    w: "{{ workdir }}"
  tasks:
    - shell: echo hi > f; mkdir full empty; touch full/x; ln -s f link; chmod 644 f
      args: {chdir: "{{ w }}"}
    - {file: {path: "{{ w }}/a/b", state: directory, mode: "0750"}, register: dry, check_mode: true}
    - {file: {path: "{{ w }}/a/b", state: directory, mode: "0750"}, register: made}
    - {file: {path: "{{ w }}/a/b", state: directory, mode: "u=rwx,g=rx,o="}, register: again}
    - {stat: {path: "{{ w }}/a"}, register: parent}
    - {file: {path: "{{ w }}/link", mode: go-r}, register: through}
    - {stat: {path: "{{ w }}/link", follow: true}, register: target}
    - {stat: {path: "{{ w }}/link"}, register: link}
    - {file: {path: "{{ w }}/hard", src: "{{ w }}/f", state: hard}, register: hard}
    - {file: {path: "{{ w }}/empty", src: "{{ w }}/f", state: link, force: true}, register: converted}
    - file: {path: "{{ w }}/a/t", state: touch, modification_time: "202001020304.05", access_time: preserve}
      loop: [1, 2]
      register: touched
    - {file: {path: "{{ w }}/a", recurse: true, mode: "u=rwX,go="}, loop: [1, 2], register: recursed}
    - {stat: {path: "{{ w }}/a/t"}, register: inner}

    - name: States and attributes
      assert:
        that:
          - dry is changed and made is changed and again is not changed
          - parent.stat.mode == '0750'
          - through is changed and target.stat.mode == '0600' and target.stat.isreg
          - link.stat.islnk and link.stat.lnk_target == 'f'
          - hard.state == 'hard' and converted.state == 'link'
          - touched.results | map(attribute='changed') | list == [true, false]
          - recursed.results | map(attribute='changed') | list == [true, false]
          - inner.stat.mode == '0600' and (inner.stat.mtime - 1577934245) | abs <= 14 * 3600

    - name: Refusals
      file: "{{ item.args }}"
      register: refused
      failed_when: refused.msg | default('') != item.msg
      loop:
        - {args: {path: "{{ w }}/no"}, msg: "file ({{ w }}/no) is absent, cannot continue"}
        - {args: {path: "{{ w }}/full/x", state: directory}, msg: "{{ w }}/full/x already exists as a file"}
        - {args: {path: "{{ w }}/full/x", state: link, src: "{{ w }}/f"}, msg: "refusing to convert from file to symlink for {{ w }}/full/x"}
        - {args: {path: "{{ w }}/full", state: link, src: "{{ w }}/f", force: true}, msg: "the directory {{ w }}/full is not empty, refusing to convert it"}
        - {args: {path: "{{ w }}/f", mode: u=q}, msg: mode must be in octal or symbolic form}
        - {args: {path: "{{ w }}/f", owner: no-such-user}, msg: "chown failed: failed to look up user no-such-user"}
        - {args: {path: "{{ w }}/unowned", state: touch, owner: no-such-user}, msg: "chown failed: failed to look up user no-such-user"}

    - {file: {path: "{{ w }}/f", owner: no-such-user, group: 54321}, check_mode: true, register: strangers}
    - {file: {path: "{{ w }}/f", owner: root, group: 0}, check_mode: true, register: known}
    - {file: {path: "{{ w }}/twin", src: nowhere, state: hard}, register: no_source, ignore_errors: true}
    - {file: "{{ {'state': 'touch'} }}", register: no_path, ignore_errors: true}
    - {wait_for_connection: "{{ {'patience': 1} }}", register: unknown, ignore_errors: true}
    - name: Warnings and failures have the words and keys that playbooks look for
      assert:
        that:
          - strangers.warnings[0] is match('failed to look up user no-such-user')
          - strangers.warnings[1] is match('failed to look up group with gid 54321')
          - known.warnings is undefined
          - no_source.dest == w ~ '/twin' and no_source.src == 'nowhere'
          - "no_path.msg == 'missing required arguments: path'"
          - "unknown.msg == 'Invalid options for wait_for_connection: patience'"

    - {lineinfile: {path: "{{ w }}/link", line: z, validate: "grep -q absent %s"}, register: invalid, ignore_errors: true}
    - {lineinfile: {path: "{{ w }}/f/below", line: z, create: true}, register: below_file, ignore_errors: true}
    - {lineinfile: {path: "{{ w }}/link", line: z, backup: true}, register: edited}
    - {file: {path: "{{ w }}/a", state: absent}, diff: true, register: removed}

    - name: An edit goes through a link, and a refused one leaves the file
      assert:
        that:
          - invalid is failed and below_file is failed
          - (w ~ '/link') is link and lookup('file', w ~ '/f') == 'hi\nz'
          - lookup('file', edited.backup) == 'hi'
          - (w ~ '/full/x') is file and (w ~ '/a') is not exists and (w ~ '/unowned') is not exists
          - removed.diff.before.path_content.files == [w ~ '/a/t']

    - copy: {dest: "{{ workdir }}/done", content: "done\n"}
