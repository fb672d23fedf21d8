- hosts: localhost
  gather_facts: false
  vars:
    size: 3
    large: size > 2
    huge: size > 200
    handed_on: "{{ large }}"
    checks: [size > 2, size < 9]
    unsafe: !unsafe size > 2
    joined: "size > {{ 2 }}"
  tasks:
    - command: echo size > 2
      register: target
    - set_fact: {kept: "{{ large }}"}

    - name: Text of the project's own is evaluated, wherever it was handed on to
      debug:
      when: "{{ item }}"
      loop: ["{{ large }}", "{{ huge }}", "{{ handed_on }}", "{{ kept }}", "{{ absent | default(huge) }}"]
      register: evaluated
    - assert: {that: "{{ checks }}"}
    - assert: {that: "{{ item }}"}
      loop: "{{ checks }}"
    - debug: {var: "{{ large }}"}
      register: shown

    - name: Equal text from anywhere else is not
      assert: {that: "{{ item }}"}
      loop: ["{{ target.stdout }}", "{{ unsafe }}", "{{ joined }}", "{{ huge[:8] }}", "{{ lookup('pipe', 'echo \"size > 2\"') }}"]
      register: refused
      ignore_errors: true
    - debug: {var: "{{ target.cmd[1] }}"}
      register: not_shown
      ignore_errors: true

    - debug: {var: "{{ absent }}"}
      register: nothing_named
      ignore_errors: true

    - assert:
        that:
          - nothing_named is failed
          - evaluated.results | map(attribute='skipped', default=false) | list == [false, true, false, false, true]
          - shown['size > 2']
          - refused.results | map(attribute='item') | unique == [large]
          - refused.results | reject('failed') | length == 0
          - not_shown is failed

    - copy:
        dest: "{{ workdir }}/done"
        content: "done\n"
