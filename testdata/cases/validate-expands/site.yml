# The arguments of validate have ~, $NAME and %% replaced, though no shell reads them.
- hosts: localhost
  gather_facts: false
  environment:
    WORDS: two words
  tasks:
    - tempfile: {state: directory}
      register: dir
    - command: echo ~/a ~root
      register: homes
    - copy:
        content: "a\n"
        dest: "{{ dir.path }}/f"
        validate: &check sh -c 'printf "%%s|" "$@" >>{{ dir.path }}/log' %s ~/a ~root $WORDS x${WORDS} $NOT_SET 50%%
    - lineinfile: {path: "{{ dir.path }}/f", line: b, validate: *check}
    - assert:
        that: lookup('file', dir.path ~ '/log') == (homes.stdout.replace(' ', '|') ~ '|two words|xtwo words|$NOT_SET|50%|') * 2
    - file: {path: "{{ dir.path }}", state: absent}
