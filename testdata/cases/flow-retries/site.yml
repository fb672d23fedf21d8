- hosts: localhost
  gather_facts: false
  tasks:
    - name: A condition that cannot be evaluated yet does not end the retries
      shell: cd {{ workdir }}; if [ -e up ]; then echo '{"new":true}'; else touch up; fi
      register: poll
      changed_when: (poll.stdout | from_json).new
      until: poll.stdout != ''
      delay: 0
    - assert:
        that: [poll.attempts == 2, poll is changed]

    - name: Arguments and the environment are evaluated once for all tries
      shell: echo {{ lookup('pipe', 'echo x >>' ~ workdir ~ '/evaluations; echo a') }} $B >>{{ workdir }}/tries; false
      environment: {B: "{{ lookup('pipe', 'cat ' ~ workdir ~ '/tries 2>/dev/null | wc -l') | int }}"}
      retries: 2
      delay: 0
      ignore_errors: true
    - assert:
        that:
          - lookup('file', workdir ~ '/evaluations') == 'x'
          - lookup('file', workdir ~ '/tries').splitlines() == ['a 0'] * 3

    - name: A retry sees the try before it
      assert: {that: earlier is defined}
      register: earlier
      retries: 1
      delay: 0

    - copy:
        dest: "{{ workdir }}/done"
        content: "done\n"
