# Files get the labels that the policy has for their paths, keep those that they had, and take those asked for.
- hosts: all
  gather_subset: [min]
  tasks:
    - assert:
        that: "ansible_facts.selinux == {'status': 'enabled', 'mode': 'enforcing', 'config_mode': 'enforcing', 'type': 'default', 'policyvers': 33}"
    - name: A program that the policy confines is heard, and reads its input
      command: "{{ item.command }}"
      args: {stdin: "{{ item.stdin | default(omit) }}"}
      async: "{{ item.limit | default(0) }}"
      poll: 2
      loop:
        - {command: modinfo -F name nbd}
        - {command: modprobe no_such_module}
        - {command: ip -batch -, stdin: "{{ '#\n' * 20000 }}link show lo"}
        - {command: ip -batch -, stdin: link show lo, limit: 300}
      loop_control: {label: "{{ item.command }}"}
      register: confined
      failed_when: false
    - assert:
        that:
          - confined.results[0].stdout == 'nbd' and 'not found' in confined.results[1].stderr
          - "'LOOPBACK' in confined.results[2].stdout and 'LOOPBACK' in confined.results[3].stdout"
    - name: So is one that takes the place of a forked Python module, which has the login's own context
      confined:
      loop: [first, second]
      register: forked
      failed_when: false
    - {command: id -Z, register: context}
    - assert: {that: "forked.results | map(attribute='module_stdout') == ['True ' + context.stdout + '\nnbd\n'] * 2"}
    - shell: |
        set -e
        mkdir /srv/l; cd /srv/l
        for f in kept edited backed typed reset; do echo old >$f; chcon -u system_u -t public_content_t $f; done
        mkdir -p tree/below; touch tree/below/f; ln -s kept link
        echo text >/root/source
    - name: New files, whose folders have other labels
      copy: {dest: /etc/hosts.allow, content: "# none\n"}
      register: new
    - lineinfile: {path: /etc/exports, line: "# none", create: true}
    - copy: {src: /root/source, dest: /etc/hosts.deny, remote_src: true}
    - copy: {src: files/etc/, dest: /etc/}
    - {copy: {dest: /tmp/unlabelled, content: x}}
    - name: Replaced files
      copy: {dest: /srv/l/kept, content: new}
    - lineinfile: {path: /srv/l/edited, line: new}
    - {copy: {dest: /srv/l/backed, content: new, backup: true}, register: backed}
    - name: Labels that are asked for
      copy: {dest: /srv/l/asked, content: new, setype: etc_t, selevel: "s0:c1"}
      register: asked
    - {copy: {dest: /srv/l/asked, content: new, setype: etc_t, selevel: "s0:c1"}, register: again}
    - {file: {path: /srv/l/typed, setype: etc_t}, check_mode: true, register: foreseen}
    - file: {path: /srv/l/reset, setype: _default}
    - {file: {path: /srv/l/reset, setype: _default}, register: reset}
    - file: {path: /srv/l/made/deep, state: directory, setype: etc_t, seuser: system_u}
    - file: {path: /srv/l/tree, state: directory, recurse: true, setype: public_content_t}
    - file: {path: /srv/l/touched, state: touch, setype: etc_t}
    - file: {path: /srv/l/link, src: kept, state: link, follow: false, setype: etc_t}
    - {file: {path: /srv/l/typed, setype: no_such_t}, register: unknown, ignore_errors: true}
    - {stat: {path: /srv/l/kept, get_selinux_context: true}, register: seen}
    - name: Files that actions make for users
      user: {name: jane, generate_ssh_key: true, ssh_key_type: ed25519}
      register: jane
    - authorized_key: {user: jane, key: "{{ jane.ssh_public_key }}"}
    - {copy: {dest: /home/jane/.ssh/config, content: "# none\n"}, become: true, become_user: jane}
    - cron: {name: job, job: "true", cron_file: job, user: root}
    - shell: stat -c '%n %C' /etc/{hosts.allow,hosts.deny,exports,aliases,ethers,plain.conf,cron.d/job} /home/jane{,/.ssh{,/config,/authorized_keys}} $(find /srv/l -mindepth 1)
      args: {executable: /bin/bash}
      register: listed
    - assert:
        that: "labels[item.key] is search(item.value)"
        fail_msg: "{{ labels[item.key] }}"
        quiet: true
      vars:
        labels: "{{ dict(listed.stdout_lines | map('split')) }}"
        wanted:
          /etc/hosts.allow: ^system_u:object_r:net_conf_t:s0$
          /etc/hosts.deny: ^system_u:object_r:net_conf_t:s0$
          /etc/exports: ^system_u:object_r:exports_t:s0$
          /etc/aliases: ^system_u:object_r:etc_aliases_t:s0$
          /etc/ethers: ^system_u:object_r:net_conf_t:s0$
          /etc/plain.conf: ^system_u:object_r:etc_t:s0$
          /etc/cron.d/job: ":system_cron_spool_t:"
          /home/jane: ":user_home_dir_t:"
          /home/jane/.ssh: ":ssh_home_t:"
          /home/jane/.ssh/config: ":ssh_home_t:"
          /home/jane/.ssh/authorized_keys: ":ssh_home_t:"
          /srv/l/kept: ^system_u:object_r:public_content_t:s0$
          /srv/l/edited: ^system_u:object_r:public_content_t:s0$
          /srv/l/backed: ^system_u:object_r:public_content_t:s0$
          /srv/l/asked: ^system_u:object_r:etc_t:s0:c1$
          /srv/l/typed: ":public_content_t:"
          /srv/l/reset: ^system_u:object_r:var_t:s0$
          /srv/l/made: ^system_u:object_r:etc_t:s0$
          /srv/l/made/deep: ^system_u:object_r:etc_t:s0$
          /srv/l/tree/below/f: ":public_content_t:"
          /srv/l/touched: ":etc_t:"
          /srv/l/link: ":etc_t:"
      loop: "{{ wanted | combine({backed.backup_file: wanted['/srv/l/backed']}) | dict2items }}"
      register: compared
      ignore_errors: true
    - assert: {that: "{{ item }}", quiet: true}
      loop:
        - "{{ compared is not failed }}"
        - "{{ again is not changed and reset is not changed and foreseen is changed and unknown is failed }}"
        - "{{ new.secontext == 'system_u:object_r:net_conf_t:s0' }}"
        - "{{ asked.secontext == 'system_u:object_r:etc_t:s0:c1' }}"
        - "{{ seen.stat.selinux_context == ['system_u', 'object_r', 'public_content_t', 's0'] }}"
