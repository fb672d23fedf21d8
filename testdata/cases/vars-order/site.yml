- hosts: localhost
  gather_facts: false
  vars: {rule_y: 1, rule_c: 1, rule_z: 2}
  tasks:
    - set_fact: {rule_d: 1, rule_x: 1}
    - set_fact: {rule_a: 1, rule_x: 2}

    - name: Groups and variables come in the order in which they were first set
      assert:
        that:
          - groups | list == ['all', 'ungrouped', 'web', 'db', 'cache']
          - query('inventory_hostnames', '?1') == ['w1', 'd1', 'c1']
          - ansible_inventory_sources | reject('abs') | length == 0
          - query('varnames', '^rule_') | map('last') | join == 'zbycdxa'
          - vars | select('match', 'rule_') | map('last') | join == 'zbycdxa'
          - hostvars.localhost | select('match', 'rule_') | map('last') | join == 'zbdxa'

    - add_host: {name: late, groups: cache}
    - add_host: {name: later}
    - name: Added hosts come first in all
      assert:
        that:
          - groups.all == ['late', 'later', 'localhost', 'w1', 'd1', 'c1']
          - groups.cache == ['c1', 'late'] and groups.ungrouped == ['localhost', 'later']
          - hostvars.late.inventory_dir is none

    - copy:
        dest: "{{ workdir }}/done"
        content: "done\n"
