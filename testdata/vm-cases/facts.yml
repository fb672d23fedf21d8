# Every fact is what Ansible finds on the same machine, but for those that change by the second.
- hosts: all
  gather_facts: false
  vars:
    fleeting: (date_time|loadavg|uptime_seconds|memfree_mb|memory_mb|swapfree_mb|env|mounts|devices)$
    unordered: ansible_(interfaces|virtualization_tech_)
    mount_keys: ^(?!block_(available|used)|inode_(available|used|total)|size_available)
  tasks:
    - setup:
      register: ours
    - command: "ansible {{ inventory_hostname }} -i {{ inventory_file }} -m setup -a gather_timeout=120"
      environment: {ANSIBLE_PIPELINING: "true", ANSIBLE_SSH_ARGS: "-o ControlMaster=no"}
      delegate_to: localhost
      register: said
    - name: Each disk counts as a fact of its own
      set_fact:
        found:
          ours: "{{ ours.ansible_facts | combine(ours.ansible_facts.ansible_devices) }}"
          theirs: "{{ theirs | combine(theirs.ansible_devices) }}"
      vars:
        theirs: "{{ (said.stdout.split('=>', 1)[1] | from_json).ansible_facts }}"
    - set_fact:
        differing: >-
          {%- for name in (found.ours | list + found.theirs | list) | unique if name is not match('ansible_' ~ fleeting) -%}
          {%- if found.ours.get(name) != found.theirs.get(name)
            and not (name is match(unordered) and found.ours[name] | sort == found.theirs[name] | sort) -%}
          {{ name }} is {{ found.ours.get(name) | to_json }}, and for Ansible {{ found.theirs.get(name) | to_json }}.
          {% endif -%}
          {%- endfor -%}
        mounts:
          ours: "{{ found.ours.ansible_mounts | sort(attribute='mount') | map('dictsort') | map('selectattr', 0, 'match', mount_keys) | map('list') }}"
          theirs: "{{ found.theirs.ansible_mounts | sort(attribute='mount') | map('dictsort') | map('selectattr', 0, 'match', mount_keys) | map('list') }}"
    - assert: {that: not differing, fail_msg: "{{ differing }}"}
    - assert: {that: mounts.ours == mounts.theirs, fail_msg: "{{ mounts }}"}
