# Run against the server of files_test.go, at the variable site.
- hosts: all
  gather_facts: false
  vars:
    w: "{{ workdir }}"
    sum: "sha256:{{ 'payload' | hash('sha256') }}"
  environment: {PATH: "{{ search_path }}"}
  tasks:
    - {get_url: {url: "{{ site }}/moved", dest: "{{ w }}/f", checksum: "{{ sum }}", mode: "0600"}, loop: [1, 2], register: got}
    - {get_url: {url: "{{ site }}/file", dest: "{{ w }}/f"}, register: unmodified}
    - {get_url: {url: "{{ site }}/file", dest: "{{ w }}/dry"}, check_mode: true, register: dry}
    - get_url: {url: "{{ site }}/file", dest: "{{ w }}/listed", checksum: "sha256:{{ site }}/sums"}
    - copy: {dest: "{{ w }}/release", content: old, mode: "0710"}
    - file: {path: "{{ w }}/current", src: release, state: link}
    - get_url: {url: "{{ site }}/file", dest: "{{ w }}/current", force: true}
    - stat: {path: "{{ w }}/current"}
      register: replaced
      failed_when: replaced.stat.islnk or replaced.stat.mode != '0710' or lookup('file', w ~ '/release') != 'old'
    - {get_url: {url: "{{ site }}/named", dest: "{{ w }}"}, register: named}
    - {get_url: {url: "{{ site }}/file", dest: "{{ w }}/folder/"}, register: r, failed_when: "'folder/ does not exist' not in r.msg"}
    - name: A failed download leaves the old file
      get_url: {url: "{{ site }}/{{ item[0] }}", dest: "{{ w }}/f", force: true, checksum: "{{ item[1] }}"}
      loop: [[named, "{{ sum }}"], [absent, ""], [cut, ""], [local, ""]]
      register: bad
      ignore_errors: true
    - assert:
        that:
          - got.results | map(attribute='changed') | list == [true, false] and got.results[0].mode == '0600'
          - unmodified is not changed and unmodified.status_code == 304
          - dry is changed and (w ~ '/dry') is not exists
          - named.dest == w ~ '/suggested'
          - bad.results | select('failed') | length == 4 and bad.results[1].status_code == 404
          - lookup('file', w ~ '/f') == 'payload' and lookup('file', w ~ '/listed') == 'payload'

    - {uri: {url: "{{ site }}/echo", method: PUT, body: {a: [1]}, body_format: json, headers: {X-Text: 'a "b" \c'}}, register: json}
    - {uri: {url: "{{ site }}/echo", method: POST, body: {a b: [1, é]}, body_format: form-urlencoded}, register: form}
    - {uri: {url: "{{ site }}/parts", method: POST, body: {f: {content: x, filename: n.txt}}, body_format: form-multipart, return_content: true}, register: parts}
    - {uri: {url: "{{ site }}/private", user: me, password: "se cr\"et", force_basic_auth: "{{ item }}"}, loop: [false, true]}
    - uri: &redirected {url: "{{ site }}/to-private", user: me, password: "se cr\"et", force_basic_auth: true}
    - uri: {<<: *redirected, unredirected_headers: [authorization], status_code: 401}
    - copy: {dest: "{{ w }}/logins", content: 'machine 127.0.0.1 login other password word'}
    - {uri: {url: "{{ site }}/private"}, environment: {NETRC: "{{ w }}/logins"}}
    - {uri: {url: "{{ site }}/private", use_netrc: false, status_code: 401}, environment: {NETRC: "{{ w }}/logins"}}
    - {uri: {url: "{{ site }}/keyed", user: me, password: hunter2}, register: keyed, failed_when: "keyed.json | list != ['for-********']"}
    - {uri: {url: "{{ site }}/moved", follow_redirects: none, status_code: 302}, register: stayed}
    - {uri: {url: "{{ site }}/moved", return_content: true}, register: moved}
    - {uri: {url: "{{ site }}/packed", return_content: true}, register: packed}
    - {uri: {url: "{{ site }}/absent"}, register: absent, ignore_errors: true}
    - {uri: {url: "http://127.0.0.1:{{ closed_port }}/"}, register: closed, ignore_errors: true}
    - {uri: {url: "{{ secure_site }}/file"}, register: untrusted, ignore_errors: true}
    - uri: {url: "{{ secure_site }}/file", validate_certs: false, dest: "{{ w }}/saved"}
    - assert:
        that:
          - >-
            [json.json.Method, json.json.Type, json.json.Body] == ['PUT', 'application/json', '{"a": [1]}']
          - json.json.Text | b64encode == 'YSAiYiIgXGM='
          - json is not changed and json is not failed
          - form.json.Body == 'a+b=1&a+b=%C3%A9'
          - parts.content == 'n.txt:x'
          - stayed.location == site ~ '/file' and stayed.cookies.seen == 'yes'
          - moved.redirected and moved.content == 'payload' and packed.content == 'payload'
          - >-
            absent.msg == 'Status code was 404 and not [200]: HTTP Error 404: Not Found'
          - closed.status == -1 and untrusted.status == -1
          - lookup('file', w ~ '/saved') == 'payload'

    - wait_for: {port: "{{ site | urlsplit('port') }}", timeout: 30}
    - wait_for: {port: "{{ closed_port }}", state: stopped, timeout: 30}
    - wait_for: {port: "{{ closed_port }}", state: drained, timeout: 30}
    - wait_for: {host: "{{ ansible_host }}", port: "{{ ansible_port }}", search_regex: OpenSSH, timeout: 30}
    - {wait_for: {port: "{{ site | urlsplit('port') }}", state: stopped, timeout: 0}, register: open, ignore_errors: true}
    - assert: {that: open is failed}
    - copy: {dest: "{{ w }}/done", content: "done\n"}
