- shell: echo {{ ansible_user }} $A $B
  register: base
