# Every reboot here has its own reboot_command, so the machine stays up.
- hosts: fleet
  gather_facts: false
  vars:
    boot: "{{ workdir }}/boot"
  tasks:
    - raw: echo out; echo err >&2; exit 3
      register: plain
      ignore_errors: true
    - raw: echo "$0"
      args: {executable: /bin/sh}
      register: chosen
    - assert:
        that:
          - plain is failed and plain is changed and plain.rc == 3
          - plain.stdout == "out\r\nerr\r\n" and plain.stderr == ""
          - chosen.stdout_lines == ['/bin/sh']

    - shell: echo $SSH_CONNECTION
      register: before
    - meta: reset_connection
    - shell: echo $SSH_CONNECTION
      register: after
    - wait_for_connection:
      register: up
    - wait_for_connection: {timeout: 1}
      vars: {ansible_port: "{{ closed_port }}"}
      register: down
      ignore_errors: true
    - assert:
        that:
          - before.stdout != after.stdout
          - up is not changed and up.elapsed >= 0
          - down is failed and down is not unreachable and 'connection refused' in down.msg

    - copy: {content: "1", dest: "{{ boot }}"}
    - name: Lose the connection, and come back a moment later
      reboot:
        boot_time_command: cat {{ boot }}
        reboot_command: /bin/sh -c 'kill $(ps -o ppid= $(ps -o sid= $$)); sleep 0.5; echo 2 >{{ boot }}'
        test_command: grep 2 {{ boot }}
        reboot_timeout: 60
      register: rebooted
    - reboot: {boot_time_command: "cat {{ boot }}", reboot_command: "true", reboot_timeout: 1}
      register: stayed
      ignore_errors: true
    - reboot: {reboot_command: "false"}
      register: refused
      ignore_errors: true
    - reboot: {reboot_command: "/bin/true"}
      delegate_to: localhost
      register: controller
      ignore_errors: true
    - reboot: {reboot_command: "/bin/false"}
      check_mode: true
      register: checked
    - assert:
        that:
          - rebooted is changed and rebooted.rebooted
          - stayed is failed and 'has not rebooted' in stayed.msg
          - refused is failed and not refused.rebooted
          - controller is failed and 'control node' in controller.msg
          - checked is changed

    - copy: {content: "", dest: "{{ workdir }}/done"}
