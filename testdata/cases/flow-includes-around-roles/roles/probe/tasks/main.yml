- shell: echo {{ peer }} {{ ansible_host }} {{ ansible_user }} $WHO
  loop: [a]
  register: seen
