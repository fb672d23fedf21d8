action: ansible.builtin.debconf
setup: |
  apt-get -qq install debconf-utils >/dev/null
  rm -r /var/cache/debconf/*
  debconf-set-selections <<<'dv-other dv-other/x string x'
states:
  absent: ""
  answered: |
    debconf-set-selections <<'END'
    dv-app dv/on boolean True
    dv-app dv/many multiselect b, a
    dv-app dv/text string a: b
    dv-app dv/word password s3cret
    END
observe: cat /var/cache/debconf/{config,passwords}.dat 2>/dev/null | awk -v RS= '{ gsub(/\n/, " | "); print }'
cases:
  - {state: absent, args: {name: dv-app}}
  - {state: absent, args: {name: dv-app, question: dv/on, vtype: boolean, value: true, unseen: true}}
  - {state: absent, args: {name: dv-app, question: dv/many, vtype: multiselect, value: [b, a]}}
  - {state: absent, args: {pkg: dv-app, setting: dv/text, vtype: string, answer: ""}}
  - {state: answered, args: {name: dv-app}}
  - {state: answered, args: {name: dv-app, question: dv/on, vtype: boolean, value: "true"}}
  - {state: answered, args: {name: dv-app, question: dv/new, vtype: select, value: "it's $HOME"}, keywords: {diff: true}}
  - {state: answered, args: {name: dv-app, question: dv/text, vtype: string, value: "line\n"}}
  - {state: answered, args: {name: dv-app, question: dv/many, vtype: multiselect, value: [a, b]}}
  - {state: answered, args: {name: dv-app, question: dv/many, vtype: multiselect, value: [c, a]}}
  - {state: answered, args: {name: dv-app, question: dv/many, vtype: multiselect, value: "a, b"}}
  - {state: answered, args: {name: dv-app, question: dv/word, vtype: password, value: s3cret}}
  - {state: answered, args: {name: dv-app, question: dv/word, vtype: password, value: other}}
  - {state: answered, args: {name: dv-app, question: dv/text, vtype: seen, value: "false"}}
ignore: [^files\./var/cache/debconf/]
except:
  - {at: ^again\.status$, case: '"seen"|line\\n', want: changed, why: Ansible compares the value with something that never equals it}
  - {at: result\.current\.dv/text$, case: 'line\\n', why: debconf does not store the line's end}
  - {at: result\.current\.dv/word$, got: NO_LOG, why: Ansible shows the password}
