- hosts: localhost
  gather_facts: false
  vars:
    address: http://me%40home:{{ secret }}"%2F$@{{ server }}/app
    checkout: &checkout {repo: "{{ address }}", dest: "{{ workdir }}/copy"}
  environment:
    GIT_CONFIG_GLOBAL: "{{ workdir }}/gitconfig"
  tasks:
    - copy: {dest: "{{ workdir }}/gitconfig", content: "[user]\nname = A\nemail = a@localhost\n"}
    - name: An application, with a submodule at a relative address
      shell: |
        set -e
        git init -q lib && git -C lib commit -q --allow-empty -m lib
        git init -q app && cd app
        git -c protocol.file.allow=always submodule -q add ../lib && git commit -qm app
      args: {chdir: "{{ workdir }}"}

    - {git: *checkout, register: cloned}
    - {git: *checkout, register: again}
    - {git: *checkout, register: checked, check_mode: true}
    - command: git -C {{ workdir }}/app commit --allow-empty -m more
    - {git: *checkout, register: updated}
    - {git: {<<: *checkout, version: missing}, register: failed, ignore_errors: true}
    - {command: "git -C {{ workdir }}/copy config --get-all remote.origin.url", register: stored}
    - {git: {<<: *checkout, repo: "http://{{ secret }}@{{ server }}/app"}, register: token}
    - {git: {<<: *checkout, repo: "http://me:not{{ secret }}@{{ server }}/app"}, register: wrong, ignore_errors: true}
    - assert:
        that:
          - cloned is changed and (workdir ~ '/copy/lib/.git') is exists
          - again is not changed and checked is not changed
          - updated is changed and updated.after != cloned.after and not updated.remote_url_changed
          - failed is failed and stored.stdout == address
          - token.remote_url_changed
          - "'Authentication failed' in wrong.msg and secret not in wrong | to_json"
    - copy: {dest: "{{ workdir }}/done", content: ""}
