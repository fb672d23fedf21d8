- win_ping: {data: "{{ odd }}"}
  register: r
  failed_when: r.ping != odd
- win_ping: {data: crash}
  register: r
  failed_when: r.msg != 'boom'
- wait_for_connection: {timeout: 60}

- win_copy:
    dest: "{{ made.result.root }}/echo.ps1"
    content: |
      $said = @{ words = $args; stdin = [Console]::In.ReadToEnd(); here = [IO.Path]::GetFileName([Environment]::CurrentDirectory) }
      [Convert]::ToBase64String([Text.Encoding]::UTF8.GetBytes((ConvertTo-Json $said)))
      [Console]::Error.Write('complaint')
      exit 3
- name: A program gets its arguments, input and directory unchanged
  win_command:
    argv: "{{ [shell, '-NoProfile', '-ExecutionPolicy', 'Bypass', '-InputFormat', 'None', '-File', made.result.root + '/echo.ps1'] + words }}"
    stdin: some input
    chdir: "{{ dir }}"
  vars: &words
    words: ["{{ odd }}", 'C:\a b\', 'a\"b']
  register: r
  ignore_errors: true
- assert:
    that:
      - r is failed and r.rc == 3 and r.stderr == 'complaint' and r.delta is match('0:')
      - "r.stdout | b64decode | from_json == {'words': words, 'stdin': 'some input\\r\\n', 'here': odd_name}"
  vars: *words

- name: A command line stays as it is written
  win_command: >-
    "{{ shell }}" -NoProfile -Command "[Console]::OpenStandardOutput().Write([byte[]](0x82, 0x5c), 0, 2)"
  args: {output_encoding_override: ibm850}
  register: r
  failed_when: r.stdout != 'é\x5c'
- win_command: no-such-program now
  register: r
  failed_when: r.rc != 2

- name: A shell runs text, with the task's environment
  win_shell: |
    $env:NOTE
    $input | ForEach-Object { "<$_>" }
  args: {stdin: "é\nb"}
  environment: {NOTE: "{{ odd }}"}
  register: r
  failed_when: r.rc != 0 or r.stdout_lines != odd.splitlines() + ['<é>', '<b>']

- name: Guards take brackets as they are, and * as a wildcard
  win_shell: throw 'ran'
  args: {creates: "{{ item.creates | default(omit) }}", removes: "{{ item.removes | default(omit) }}"}
  loop:
    - creates: "{{ dir }}/tree/sub/[two].txt"
    - creates: "{{ dir }}/tree/sub/[t*.txt"
    - creates: "{{ dir }}/t?ee/*/[two].txt"
    - creates: env:PATH
    - removes: "{{ dir }}/[o]ne.txt"
    - removes: "{{ dir }}/*.none"
- name: A \t that was read as a tab does not pass for a missing file
  win_command: no-such-program creates=C:\temp
  register: r
  failed_when: "'control character' not in r.msg"

- raw: Write-Output "é $(1 + 1)"; exit 4
  register: r
  failed_when: r.rc != 4 or r.stdout_lines != ['é 2']

- name: A script has its own name and exit code, and is removed afterwards
  script: greet.ps1 -Name 'a b' -Code 5
  environment: {NOTE: noted}
  register: r
  failed_when: r.rc != 5 or r.stdout_lines[0] != 'a b é greet.ps1 noted'
- win_stat: {path: "{{ r.stdout_lines[1] }}"}
  register: r
  failed_when: r.stat.exists
- name: A script that does not say exit has the code of its last program, and keeps its table
  script: table.ps1
  environment: {PROGRAM: "{{ shell }}"}
  register: r
  failed_when: r.rc != 6 or r.stdout.split() != ['a', '-', '1']
- script: {cmd: greet.ps1 -Code 1, creates: "{{ dir }}/odd.txt"}
- script: tree/one.txt
  register: r
  failed_when: "'cannot run one.txt' not in r.msg"
