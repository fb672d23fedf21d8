- name: Each is foreseen in check mode, done once, and then left alone
  include_tasks: converge.yml
  loop:
    - {check: true, changes: true}
    - {check: false, changes: true}
    - {check: false, changes: false}
    - {check: true, changes: false}
  loop_control: {loop_var: round}

- name: Read them back
  slurp: {src: "{{ dir }}/{{ item.key }}"}
  loop: "{{ expected | dict2items }}"
  vars:
    expected:
      odd.txt: "{{ odd }}"
      app.ini: "name=é\r\nn=1\r\nn=2\r\n"
      one.txt: "one\n"
      tree/sub/[two].txt: "two\n"
      flat/one.txt: "one\n"
  register: read
  failed_when: read.content | b64decode != item.value

- name: Copy on the target
  win_copy: {src: "{{ dir }}/tree", dest: "{{ dir }}/again", remote_src: true}
  loop: [true, false]
  register: r
  failed_when: r is failed or r.changed != item or r.operation != 'folder_copy'

- name: Replace a file, with a backup and a diff
  win_copy: {content: "new\n", dest: "{{ dir }}/again/tree/one.txt", backup: true}
  diff: true
  register: replaced
- slurp: {src: "{{ replaced.backup_file }}"}
  register: backup
- win_copy: {content: other, dest: "{{ dir }}/again/tree/one.txt", force: false}
  register: unforced
- assert:
    that:
      - replaced.checksum == "new\n" | hash('sha1') and replaced.size == 4
      - replaced.diff[0].before == "one\n" and replaced.diff[0].after == "new\n"
      - backup.content | b64decode == "one\n"
      - unforced is not changed

- name: Describe
  win_stat: {path: "{{ item }}", checksum_algorithm: sha256, get_size: "{{ item != '~' }}"}
  loop: ["{{ dir }}/odd.txt", "{{ dir }}/tree", "{{ dir }}/none", "%PLACE%/one.txt", "~"]
  environment: {PLACE: "{{ dir }}"}
  register: r
- assert:
    that:
      - file.checksum == odd | hash('sha256') and file.filename == 'odd.txt' and file.extension == '.txt' and file.nlink == 1
      - file.isreg and not (file.isdir or file.islnk or file.isjunction or file.isreadonly or file.ishidden)
      - file.lastwritetime > 1700000000 and odd_name in file.path
      - tree.isdir and not tree.isreg and tree.size == 8 and tree.checksum is undefined
      - "r.results[2].stat == {'exists': false}"
      - r.results[3].stat.size == 4 and r.results[4].stat.path == ansible_user_dir
  vars:
    file: "{{ r.results[0].stat }}"
    tree: "{{ r.results[1].stat }}"

- name: Touch
  win_file: {path: "{{ dir }}/{{ item }}", state: touch}
  loop: [odd.txt, "[new]", tree]
- win_stat: {path: "{{ dir }}/{{ item }}"}
  loop: [odd.txt, "[new]"]
  register: touched
- assert:
    that:
      - touched.results[0].stat.lastwritetime > r.results[0].stat.lastwritetime
      - touched.results[0].stat.size == r.results[0].stat.size and touched.results[1].stat.size == 0

- name: Fetch
  block:
    - tempfile: {state: directory}
      delegate_to: localhost
      register: here
    - fetch: {src: "{{ dir }}/odd.txt", dest: "{{ here.path }}"}
      loop: [true, false]
      register: r
      failed_when: r is failed or r.changed != item or lookup('file', r.dest) != odd
  always:
    - file: {path: "{{ here.path }}", state: absent}
      delegate_to: localhost

- name: Remove
  win_file: {path: "{{ dir }}/again", state: absent}
  loop: [true, false]
  register: r
  failed_when: r is failed or r.changed != item

- name: A file needs its directory, and does not replace one
  win_copy: {content: x, dest: "{{ dir }}/{{ item.dest }}"}
  loop:
    - {dest: missing/a.txt, says: does not exist}
    - {dest: tree, says: is a directory}
    - {dest: "*.txt", says: Windows does not allow}
  register: r
  failed_when: item.says not in r.msg | default('')
