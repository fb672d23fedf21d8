- ansible.builtin.include_tasks: round.yml
  loop: "{{ range(rounds | int) | list }}"
  loop_control: {loop_var: turn}

- ansible.builtin.set_fact:
    passed: "{{ lookup('ansible.builtin.url', checkpoint ~ '/' ~ lap, use_proxy=false) }}"
  run_once: true
