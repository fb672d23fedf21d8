# Each host goes through laps times rounds of round.yml. After each lap, while the
# hosts wait, one of them calls the checkpoint's address.
- name: Keep going
  hosts: all
  gather_facts: false
  tasks:
    - ansible.builtin.include_tasks: soak/lap.yml
      loop: "{{ range(laps | int) | list }}"
      loop_control: {loop_var: lap}

  handlers:
    - name: Look again
      ansible.builtin.file: {path: "{{ workdir }}/gone", state: absent}
