- hosts: localhost
  gather_facts: false
  vars:
    w: "{{ workdir }}"
  tasks:
    - shell: |
        mkdir -p d/sub/deep; echo one > d/a.log; echo two > d/sub/b.log; : > d/.hidden.log; : > d/sub/deep/c.txt
        touch -t 202001010000 d/a.log; ln -s sub d/link
        printf '#!/bin/sh\nfor a; do echo "[$a]"; done\n' > s.sh
      args: {chdir: "{{ w }}"}
    - find: "{{ item.args | combine({'paths': w ~ '/d'}) }}"
      register: found
      failed_when: found.files | map(attribute='path') | map('basename') | sort != item.names
      loop:
        - {args: {}, names: [a.log]}
        - {args: {hidden: true, size: -1}, names: [.hidden.log]}
        - {args: {recurse: true, patterns: "*.log", excludes: "[!b]*"}, names: [b.log]}
        - {args: {recurse: true, depth: 2, file_type: any}, names: [a.log, b.log, deep, link, sub]}
        - {args: {recurse: true, follow: true, patterns: 'c\.', use_regex: true}, names: [c.txt, c.txt]}
        - {args: {recurse: true, age: 52w}, names: [a.log]}
        - {args: {recurse: true, contains: tw}, names: [b.log]}
        - {args: {recurse: true, contains: wo}, names: []}
        - {args: {file_type: link}, names: [link]}
    - {tempfile: {path: "{{ w }}", suffix: .x}, register: temporary}
    - {fetch: {src: "{{ w }}/d/a.log", dest: "{{ w }}/got"}, loop: [1, 2], register: fetched}
    - fetch: {src: "{{ w }}/d/a.log", dest: "{{ w }}/flat/", flat: true}
    - {fetch: {src: "{{ w }}/no", dest: "{{ w }}/got", fail_on_missing: false}, register: missing}
    # Ansible allows this one, and writes outside dest.
    - {fetch: {src: "/../../..{{ w }}/d/a.log", dest: "{{ w }}/got"}, register: escaping, ignore_errors: true}
    - {script: "{{ w }}/s.sh 'a b' c", register: ran}
    - {script: {cmd: "{{ w }}/s.sh", creates: "{{ w }}/d"}, register: guarded}
    - {wait_for: {path: "{{ w }}/d/a.log", search_regex: "^o(n)e$"}, register: waited}
    - {wait_for: {path: "{{ w }}/d/a.log", state: absent, timeout: 0}, register: late, ignore_errors: true}

    - assert:
        that:
          - temporary.path is match(w ~ '/ansible\..+\.x$') and temporary.mode == '0600'
          - fetched.results | map(attribute='changed') | list == [true, false]
          - lookup('file', w ~ '/got/localhost' ~ w ~ '/d/a.log') == 'one' and (w ~ '/flat/a.log') is file
          - missing is not failed and escaping is failed
          - ran.stdout_lines == ['[a b]', '[c]'] and guarded is skipped
          - waited.match_groups == ['n']
          - late.msg == 'Timeout when waiting for ' ~ w ~ '/d/a.log to be absent.'

    - copy: {dest: "{{ workdir }}/done", content: "done\n"}
