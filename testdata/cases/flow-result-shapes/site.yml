- hosts: localhost
  gather_facts: false
  tasks:
    - name: An item's result says what its action was given
      stat: {dest: "{{ item }}"}
      loop: [/]
      register: found
    - assert:
        that:
          - found.results[0].invocation.module_args.path == '/'
          - found.results[0].invocation.module_args.dest == '/'
          - found.results[0].invocation.module_args.get_checksum

    - block:
        - command: "false {{ n }}"
          args: {chdir: /}
          vars: {n: "{{ 1 + 1 }}"}
          timeout: 30
          loop_control: {label: z}
      rescue:
        - assert:
            that:
              - t.args._raw_params == 'false 2' and t.args.chdir == '/' and t.args.cmd is undefined
              - "t.vars == {'n': 2}"
              - t._resolved_action == 'ansible.builtin.command'
              - t.timeout == 30 and t.async_val == 0 and t.until == [] and t.retries is none
              - t.become == false and t.check_mode == false and t.loop_control.loop_var == 'item'
          vars: {t: "{{ ansible_failed_task }}"}

    - name: Any action that is left running has a record
      vars: {ansible_async_dir: "{{ workdir }}/jobs"}
      block:
        - file: {path: "{{ workdir }}/a", state: touch}
          async: 30
          poll: 0
          register: job
        - async_status: {jid: "{{ job.ansible_job_id }}"}
          register: status
          until: status.finished
          retries: 100
          delay: 0.2
        - assert: {that: "(lookup('file', job.results_file) | from_json).dest == workdir ~ '/a'"}
        - name: A record from another run
          copy: {src: "{{ job.results_file }}", dest: "{{ workdir }}/jobs/j1.2", remote_src: true}
        - async_status: {jid: j1.2}
          register: other
        - async_status: {jid: "{{ item }}", mode: cleanup}
          loop: ["{{ job.ansible_job_id }}", j1.2]
        - assert:
            that:
              - other.finished and other.dest == workdir ~ '/a'
              - query('fileglob', workdir ~ '/jobs/*') == []
    - copy: {dest: "{{ workdir }}/done", content: "done\n"}
