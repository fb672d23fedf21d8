# The project is built under workdir, so that this case holds no links itself.
- hosts: localhost
  gather_facts: false
  tasks:
    - shell: |
        mkdir -p store/web/tasks store/web/meta store/base/tasks shelf/inner project/vars
        ln -s ../store project/roles
        ln -s ../shelf/inner project/inner
        echo 'dependencies: [base]' >store/web/meta/main.yml
        echo '- set_fact: {web: "{{ '{{' }} role_path }}"}' >store/web/tasks/main.yml
        echo '- set_fact: {base: "{{ '{{' }} role_path }}"}' >store/base/tasks/main.yml
        echo 'side: project' >project/vars/v.yml
        pwd -P
      args: {chdir: "{{ workdir }}"}
      register: made
    - include_role: {name: "{{ workdir }}/project/roles/web"}
    - assert:
        that:
          - web == made.stdout ~ '/store/web'
          - base == made.stdout ~ '/store/base'

    - name: In an absolute name, ".." takes off the name before it, link or not
      assert:
        that:
          - "lookup('file', workdir ~ '/project/inner/../vars/v.yml') == 'side: project'"
          - "lookup('file', workdir ~ '/project/absent/../vars/v.yml') == 'side: project'"
          - lookup('first_found', workdir ~ '/project//vars/./v.yml') == workdir ~ '/project/vars/v.yml'
          - lookup('first_found', './site.yml') == playbook_dir ~ '/site.yml'
    - copy: {dest: "{{ workdir }}/done", content: "done\n"}
