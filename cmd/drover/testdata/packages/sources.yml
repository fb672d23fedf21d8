- hosts: localhost
  gather_facts: false
  ignore_errors: true
  vars:
    line: 'deb [trusted=yes]  file:///srv/empty ./'
    list: /etc/apt/sources.list.d/srv_empty.list
    key: "{{ lookup('file', '/srv/key.asc') }}"
  tasks:
    - {name: changed - build the repository, script: debs.sh}
    - {name: changed - only a check, apt_repository: {repo: '{{ line }}'}, check_mode: true}
    - {name: changed - add, apt_repository: {repo: '{{ line }}', mode: '0640'}, register: added}
    - {name: ok - it is in another file, apt_repository: {repo: '{{ line }}', filename: other}}
    - {name: failed - a broken source, apt_repository: {repo: 'deb file:///srv/none ./', filename: broken, update_cache_retries: 1}}
    - {name: failed - no source at all, apt_repository: {repo: 'rpm x y'}}
    - {name: failed - a source without an address, apt_repository: {repo: 'deb  stable', update_cache: false}}
    - name: changed - only the good one is there; disable it
      shell: |
        set -e; test "$(echo /etc/apt/sources.list.d/*)" = {{ list }}; test $(stat -c %a {{ list }}) = 640
        grep -Fx 'deb [trusted=yes] file:///srv/empty ./' {{ list }}; sed -i 's/^/# /' {{ list }}
    - {name: ok - a comment is no source, apt_repository: {repo: '{{ line }}', state: absent}}
    - {name: changed - enable, apt_repository: {repo: '{{ line }}', update_cache: false, mode: '0600'}}
    - {name: ok - the file has the new mode, stat: {path: '{{ list }}'}, register: enabled, failed_when: enabled.stat.mode != '0600'}
    - {name: changed - remove, apt_repository: {repo: '{{ line }}', state: absent, update_cache: false}, register: removed}

    - name: changed - deb822
      deb822_repository: &sources {name: My Repo_1.x, uris: 'file:///srv/empty', suites: ./, by_hash: false, architectures: [amd64, i386], signed_by: 'file:///srv/key.gpg'}
      register: fetched
    - {name: ok - deb822 again, deb822_repository: *sources}
    - {name: ok - the key is whole, command: 'cmp /srv/key.gpg {{ fetched.key_filename }}', changed_when: false}
    - {name: changed - a key inline, deb822_repository: {name: inline, uris: 'file:///srv/empty', suites: ./, signed_by: '{{ key }}'}, register: inline}
    - {name: changed - deb822 goes, deb822_repository: {name: My Repo_1.x, state: absent}}
    - {name: ok - deb822 has gone, deb822_repository: {name: My Repo_1.x, state: absent}}

    - {name: changed - a key, apt_key: {data: '{{ key }}'}, register: trusted}
    - {name: ok - the key from a URL, apt_key: {url: 'file:///srv/key.gpg'}}
    - {name: changed - another keyring, apt_key: {file: /srv/key.asc, keyring: /srv/ring.gpg}}
    - {name: changed - distrust, apt_key: {id: '0x{{ trusted.short_id | lower }}', state: absent}}
    - {name: failed - the wrong id, apt_key: {id: 0123456789ABCDEF, file: /srv/key.asc}}

    - {name: changed - an answer, debconf: &flag {name: dv-app, question: dv/on, vtype: boolean, value: true}, register: answered}
    - {name: ok - the same answer, debconf: *flag}
    - {name: changed - choices, debconf: {name: dv-app, question: dv/many, vtype: multiselect, value: [b, a]}}
    - {name: ok - the same choices, debconf: {name: dv-app, question: dv/many, vtype: multiselect, value: [a, b]}}
    - {name: changed - choices as text have an order, debconf: {name: dv-app, question: dv/many, vtype: multiselect, value: 'a, b'}, check_mode: true}
    - {name: failed - a choice that is no text, debconf: {name: dv-app, question: dv/many, vtype: multiselect, value: [a, 1]}}
    - {name: ok - all answers, debconf: {name: dv-app}, register: answers}
    - {name: changed - a password, debconf: &secret {name: dv-app, question: dv/word, vtype: password, value: s3cret}}
    - {name: ok - the same password, debconf: *secret}
    - name: ok - results
      assert:
        that:
          - added.sources_added == [list] and removed.sources_removed == [list]
          - fetched.dest == '/etc/apt/sources.list.d/my-repo-1x.sources'
          - fetched.repo == stanza
          - "'Signed-By:\n    -----BEGIN PGP PUBLIC KEY BLOCK-----\n    .\n    ' in inline.repo"
          - trusted.fp in trusted.after and trusted.fp not in trusted.before
          - "answered.current == {'dv/on': 'true'} and answered.previous == {'dv/on': ''}"
          - "answers.current == {'dv/on': 'true', 'dv/many': 'b, a'}"
      vars:
        stanza: |
          Architectures: amd64 i386
          By-Hash: no
          X-Repolib-Name: My Repo_1.x
          Signed-By: /etc/apt/keyrings/my-repo-1x.gpg
          Suites: ./
          Types: deb
          URIs: file:///srv/empty
