- hosts: localhost
  gather_facts: false
  vars:
    w: "{{ workdir }}"
  tasks:
    - shell: |
        set -e
        git init -q -b main origin; cd origin; git config user.name t; git config user.email t@example.org
        echo 1 > f; git add f; git commit -qm one; git tag -am one v1
        git checkout -qb side; echo side > f; git commit -qam side
        git checkout -q main; echo 2 > f; git commit -qam two
        git rev-parse v1^{} side main
      args: {chdir: "{{ w }}"}
      register: made
    - set_fact: {one: "{{ made.stdout_lines[0] }}", side: "{{ made.stdout_lines[1] }}", two: "{{ made.stdout_lines[2] }}"}
    - {git: {repo: "{{ w }}/origin", dest: "{{ w }}/c"}, check_mode: true, register: dry}
    - git: "{{ {'repo': w ~ '/origin', 'dest': w ~ '/' ~ item[0]} | combine(item[1]) }}"
      register: got
      failed_when: "[got.changed, got.after | default(got)] != item[2:]"
      loop:
        - [c, {}, true, "{{ two }}"]
        - [c, {}, false, "{{ two }}"]
        - [c, {version: v1}, true, "{{ one }}"]
        - [c, {version: side, update: false}, false, "{{ one }}"]
        - [c, {version: side}, true, "{{ side }}"]
        - [c, {}, false, "{{ side }}"]
        - [c, {version: "{{ two }}"}, true, "{{ two }}"]
        - [shallow, {depth: 1}, true, "{{ two }}"]
        - [shallow, {depth: 1, version: side}, true, "{{ side }}"]
        - [shallow, {depth: 1, version: v1}, true, "{{ one }}"]
        - [bare, {bare: true, archive: "{{ w }}/a.tar"}, true, "{{ two }}"]
        - [bare, {bare: true, archive: "{{ w }}/a.tar"}, false, "{{ two }}"]
    - copy: {dest: "{{ w }}/c/f", content: edited}
    - {git: {repo: "{{ w }}/origin", dest: "{{ w }}/c"}, register: dirty, ignore_errors: true}
    - set_fact: {spared: "{{ lookup('file', w ~ '/c/f') }}"}
    - {git: {repo: "{{ w }}/origin", dest: "{{ w }}/c", force: true}, register: forced}
    - {git: {repo: "{{ w }}/origin", dest: "{{ w }}/c", version: absent}, register: unknown, ignore_errors: true}
    - {git: {repo: "{{ w }}/origin", dest: "{{ w }}/unsigned", verify_commit: true}, register: unsigned, ignore_errors: true}
    - command: git -C {{ w }}/c checkout -qb mine
    - {git: {repo: "{{ w }}/origin", dest: "{{ w }}/c"}, register: astray, ignore_errors: true}

    - assert:
        that:
          - dry is changed and dry.after == two
          - dirty.msg is match('Local modifications exist') and spared == 'edited'
          - forced is changed and lookup('file', w ~ '/c/f') == '2'
          - unknown is failed and unsigned is failed and astray is failed
          - (w ~ '/shallow/.git/shallow') is file

    - name: Submodules
      environment: {GIT_ALLOW_PROTOCOL: file}
      block:
        - shell: git init -q -b main super && cd super && git submodule -q add ../origin part && git -c user.name=t -c user.email=t@example.org commit -qm part
          args: {chdir: "{{ w }}"}
        - git: {repo: "{{ w }}/super", dest: "{{ w }}/whole", recursive: "{{ item }}"}
          loop: [false, true, true]
          register: whole
        - assert:
            that:
              - whole.results | map(attribute='changed') | list == [true, true, false]
              - lookup('file', w ~ '/whole/part/f') == '2'

    - copy: {dest: "{{ workdir }}/done", content: "done\n"}
