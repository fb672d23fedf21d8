- include_tasks: "{{ item }}"
  with_first_found: [missing.yml, generic.yml]
