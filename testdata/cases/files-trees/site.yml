- hosts: localhost
  gather_facts: false
  vars:
    w: "{{ workdir }}"
  tasks:
    - shell: |
        mkdir -p t/s/empty into; echo 1 > t/a; printf 2 > 't/s/b c'; chmod 750 t/a
        ln -s a t/link; ln -s into linked; echo old > old; ln -s old pointer; echo kept > into/kept
      args: {chdir: "{{ w }}"}
    - {copy: {src: "{{ w }}/t/", dest: "{{ w }}/dry"}, check_mode: true, diff: true, register: dry}
    - {copy: {src: "{{ w }}/t/", dest: "{{ w }}/into"}, loop: [1, 2], register: followed}
    - {copy: {src: "{{ w }}/t/", dest: "{{ w }}/exact", local_follow: false, mode: preserve}, loop: [1, 2], register: exact}
    - {copy: {src: "{{ w }}/t", dest: "{{ w }}/remote", remote_src: true}, loop: [1, 2], register: remote}
    - {stat: {path: "{{ w }}/{{ item }}"}, loop: [into/a, exact/a, remote/t/a], register: modes}

    - name: Trees
      assert:
        that:
          - dry is changed and (w ~ '/dry') is not exists
          - (followed.results + exact.results + remote.results) | map(attribute='changed') | list == [true, false] * 3
          - modes.results | map(attribute='stat.mode') | list == ['0644', '0750', '0750']
          - (w ~ '/into/link') is not link and (w ~ '/exact/link') is link and (w ~ '/remote/t/link') is link
          - (w ~ '/into/s/empty') is directory and (w ~ '/into/kept') is file

    - {copy: {src: "{{ w }}/old", dest: "{{ w }}/linked"}, register: into_link}
    - copy: {content: through, dest: "{{ w }}/pointer", follow: true}
    - {copy: {content: over, dest: "{{ w }}/pointer"}, diff: true, register: over}
    - {copy: {content: x, dest: "{{ w }}/old", checksum: "0000"}, register: mismatch, ignore_errors: true}
    - {copy: {content: x, dest: "{{ w }}/old", validate: "false %s"}, register: invalid, ignore_errors: true}
    - {assemble: {src: "{{ w }}/into", dest: "{{ w }}/joined", delimiter: '#\t-', regexp: "^[ak]"}, loop: [1, 2], register: joined}

    - name: Links as destinations, refusals, and fragments
      assert:
        that:
          - into_link.dest == w ~ '/linked/old'
          - lookup('file', w ~ '/old') == 'through' and (w ~ '/pointer') is not link
          - over.diff[0].after == 'over'
          - mismatch is failed
          - invalid.msg == 'failed to validate' and invalid.exit_status == 1
          - lookup('file', w ~ '/joined') == '1\n#\t-\nkept'
          - joined.results | map(attribute='changed') | list == [true, false]

    - copy: {dest: "{{ workdir }}/done", content: "done\n"}
