# The arguments of validate have ~, $NAME and %% replaced, though no shell reads them.
- hosts: localhost
  gather_facts: false
  environment:
    WORDS: two words
  tasks:
    - command: echo ~/a ~root
      register: homes
    - copy:
        content: "a\n"
        dest: "{{ workdir }}/f"
        validate: &check sh -c 'printf "%%s|" "$@" >>{{ workdir }}/log' %s ~/a ~root $WORDS x${WORDS} $NOT_SET 50%%
    - lineinfile: {path: "{{ workdir }}/f", line: b, validate: *check}
    - assert:
        that: lookup('file', workdir ~ '/log') == (homes.stdout.replace(' ', '|') ~ '|two words|xtwo words|$NOT_SET|50%|') * 2
    - copy: {dest: "{{ workdir }}/done", content: "done\n"}
