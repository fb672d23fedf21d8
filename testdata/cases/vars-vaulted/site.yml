# vault_encrypted follows a value wherever it is handed on, and needs no password.
- hosts: localhost
  gather_facts: false
  vars:
    known: !vault |
      $ANSIBLE_VAULT;1.1;AES256
      65343238393665356436366138666539373436386634356433323165356366323539626664366338
      6539323562363230356638656531383037363530666630360a303266343332336630393962323962
      31356364343561386534633031373561333862653933383434646133303339353333336131643966
      3037353636373561620a633734333364656134313562353735313361616134366531383466626365
      3464
    foreign: !vault |
      $ANSIBLE_VAULT;1.1;AES256
      39646132383766626362343736373739373166313134376635333739616534353666653234333234
      3539376631363639303163323362653138393535353965350a643238643530343037616631376639
      66356661366639393930643734313338613534633638656364613865333266383833376534353065
      3332653838643137330a333539323961666130346163616535613163386437383661616439303366
      3765
    same_text: hunter2
    alias: "{{ known }}"
    nested: {inner: "{{ known }}", locked: "{{ foreign }}"}
  tasks:
    - set_fact:
        kept: "{{ known }}"
        built: "{{ known }}!"
    - assert:
        that:
          - known is vault_encrypted
          - alias is vault_encrypted
          - nested.inner is vault_encrypted
          - kept is vault_encrypted
          - same_text == known and same_text is not vault_encrypted
          - built is not vault_encrypted
          - known[:3] is not vault_encrypted
          - "[known, same_text, 5] | select('vault_encrypted') | length == 1"
          - foreign is vault_encrypted
          - nested.locked is vault_encrypted
          - foreign | unvault('other') == 'swordfish'
    - name: YAML keeps a value encrypted, unless text has been made of it
      assert:
        that:
          - "({'a': alias, 'b': 1} | to_yaml).splitlines()[:2] == ['a: !vault |', '  $ANSIBLE_VAULT;1.1;AES256']"
          - ([kept | string] | to_nice_yaml).startswith('- !vault |')
          - ([known] | to_yaml(default_flow_style=true)).startswith('[!vault "$ANSIBLE_VAULT;1.1;AES256')
          - made | map('to_yaml') | map('trim') | unique == ['hunter2']
          - "[same_text] | to_yaml | trim == '[hunter2]'"
      vars:
        made:
          - "{{ known | trim }}"
          - "{{ known ~ '' }}"
          - "{{ '' + known }}"
          - "{{ known[:] }}"
          - "{{ known.split(',')[0] }}"
          - "{{ known | regex_replace('x', '') }}"
          - "{{ [known] | join }}"
          - "{{ ''.join([known]) }}"
    - name: The mark follows a value through loops, facts, registers and new hosts
      set_fact:
        gathered: "{{ gathered | default([]) + [item.value] }}"
        by_name: "{{ by_name | default({}) | combine({item.key: item.value}) }}"
      with_dict: {a: "{{ known }}", b: "{{ same_text }}"}
      register: looped
    - add_host: {name: other, password: "{{ known }}", same: "{{ same_text }}"}
    - assert: {that: "item | map('to_yaml') | map('regex_search', '^!vault|^hunter2') == ['!vault', 'hunter2']"}
      loop:
        - "{{ gathered }}"
        - "{{ by_name.values() }}"
        - "{{ looped.results | map(attribute='item.value') }}"
        - "{{ [hostvars.other.password, hostvars.other.same] }}"
        - "{{ by_name | dict2items | sort(attribute='key') | map(attribute='value') }}"
        - "{{ query('items', [known], same_text) }}"
        - "{{ query('together', [known], [same_text]) | first }}"
        - "{{ [lookup('vars', 'known'), absent | default(same_text)] }}"
        - "{{ [true | ternary(known, 1), [same_text] | first] }}"
    - debug: {msg: "{{ foreign | default('none') }}"}
      register: used
      ignore_errors: true
    - assert: {that: used is failed}
    - copy: {dest: "{{ workdir }}/done", content: ""}
