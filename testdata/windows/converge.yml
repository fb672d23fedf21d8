- check_mode: "{{ round.check }}"
  diff: true
  block:
    - win_file: {path: "{{ dir }}/a/b", state: directory}
      register: folder
    - win_copy: {src: tree/one.txt, dest: "{{ dir }}/"}
      register: one
    - win_copy: {src: tree, dest: "{{ dir }}"}
      register: whole
    - win_copy: {src: tree/, dest: "{{ dir }}/flat"}
      register: flat
    - win_copy: {content: "{{ odd }}", dest: "{{ dir }}/odd.txt"}
      register: text
    - win_template: {src: app.ini.j2, dest: "{{ dir }}/app.ini"}
      vars: {name: é}
      register: rendered
- win_stat: {path: "{{ dir }}"}
  register: top
- assert:
    that:
      - "[folder, one, whole, flat, text, rendered] | map(attribute='changed') | unique == [round.changes]"
      - top.stat.exists != (round.check and round.changes)
