# Checks what needs the service manager or CIM, against their stand-ins, and what
# needs a home folder to spare.
- hosts: all
  vars:
    app: "it's $(throw 1) `n [a] é"
    secret: "p\"a'ss $(x)\né"
    kept: "{{ ansible_user_dir }}/services/{{ app }}"
  tasks:
    - assert:
        that:
          - ansible_distribution == ansible_os_name == 'Microsoft Windows Server 2022' and ansible_os_product_type == 'server'
          - "[ansible_memtotal_mb, ansible_memfree_mb, ansible_uptime_seconds] == [4096, 1024, 3600]"
          - "[ansible_processor_count, ansible_processor_cores, ansible_processor_vcpus] == [2, 4, 16]"
          - ansible_windows_domain_role == 'Member server' and ansible_bios_version is undefined
    - win_stat: {path: "{{ ansible_user_dir }}", get_size: false}
      register: r
      failed_when: r.stat.sharename != 'home'

    - win_file: {path: "{{ ansible_user_dir }}/.config/powershell", state: directory}
    - win_copy: {content: $greeting = 'hello', dest: "{{ ansible_user_dir }}/.config/powershell/profile.ps1"}
    - win_shell: '"[$greeting]"'
      args: {no_profile: "{{ item.skip }}"}
      loop: [{skip: false, says: "[hello]"}, {skip: true, says: "[]"}]
      register: r
      failed_when: r.stdout_lines != [item.says]

    - name: A service is foreseen, created, and then left alone
      win_service:
        name: "{{ app }}"
        path: '"C:\Program Files\app.exe" --serve'
        display_name: The app
        description: "Says \"hi\"\nand $more"
        start_mode: delayed
        state: started
        dependencies: [W32Time]
        username: app
        password: "{{ secret }}"
        failure_actions: [{type: restart, delay_ms: 70000}, {type: run_command}]
        failure_reset_period_sec: 86400
        failure_command: alarm.exe
      check_mode: "{{ item.check }}"
      diff: true
      loop: [{check: true, changes: true}, {check: false, changes: true}, {check: false, changes: false}]
      register: r
      failed_when: r is failed or r.changed != item.changes or r.state != 'running' or r.start_mode != 'delayed' or r.username != '.\x5capp'
    - assert:
        that: lookup('file', kept + '/password') == secret and r.results[1].diff is defined

    - name: It answers to its display name
      win_service: {name: the APP, state: "{{ item.0 }}"}
      loop: [[paused, paused], [started, running], [stopped, stopped], [restarted, running], [restarted, running]]
      register: r
      failed_when: r is not changed or r.state != item.1 or r.name != app
    - name: A name is no pattern
      win_service: {name: "*"}
      register: r
      failed_when: r.exists

    - win_service: {name: W32Time, state: stopped}
      register: r
      failed_when: "'dependent services' not in r.msg"
    - win_service: {name: W32Time, state: stopped, force_dependent_services: true}
      register: r
      failed_when: r.state != 'stopped' or r.depended_by != [app]
    - win_service: {name: "{{ app }}", username: nobody}
      register: r
      failed_when: "'no such account' not in r.msg"
    - name: A setting that does not take is noticed
      block:
        - win_file: {path: "{{ kept }}/start.locked", state: touch}
        - win_service: {name: "{{ app }}", start_mode: manual}
          register: r
          failed_when: "'did not take' not in r.msg"

    - win_service: {name: "{{ app }}", state: absent}
      loop: [true, false]
      register: r
      failed_when: r.exists or r.changed != item
