- hosts: fleet
  gather_facts: false
  become: true
  become_user: app
  vars:
    ansible_python_interpreter: /usr/bin/python3
    work: /home/app/work
    results: []
  tasks:
    - include_tasks: modules.yml
      loop: [first, second]
    - copy:
        dest: "{{ report }}"
        content: |
          {% for result in results %}
          {{ result | dict2items | rejectattr('key', 'in', unlike) | items2dict | to_nice_json }}
          {% endfor %}
          {{ 'ab' | stutter(times=2) }} {{ [2, 1] | unique }} {{ 7 | community.general.dict_kv('n') }}
      vars:
        unlike: [deprecations, stderr, stderr_lines]  # dd tells how fast it was
      delegate_to: localhost
      become: false
