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

    - shell: mkdir -m 755 shared; mkdir -m 700 private; echo new > private/key; chmod 600 private/key; echo stale > public; chmod 644 public
      args: {chdir: "{{ w }}"}
    - {copy: {src: "{{ w }}/t", dest: "{{ w }}/shared", remote_src: true, mode: "0711"}, loop: [1, 2], register: received}
    - copy: {src: "{{ w }}/private", dest: "{{ w }}/{{ item }}", remote_src: true}
      loop: [shared, made]
    - copy: {src: "{{ w }}/private/", dest: "{{ w }}/renamed", remote_src: true}
    - {copy: {src: "{{ w }}/private/", dest: "{{ w }}/shared", remote_src: true, force: false}, register: unforced}
    - copy: {src: "{{ w }}/private/key", dest: "{{ w }}/{{ item }}", remote_src: true}
      loop: [public, fresh]
    - {stat: {path: "{{ w }}/{{ item }}"}, loop: [shared, shared/t, shared/private, made, made/private, renamed, public, fresh], register: modes}

    - name: A copy on the target stays private, and leaves alone the directory that receives it
      assert:
        that:
          - modes.results | map(attribute='stat.mode') | list == ['0755', '0711', '0700', '0755', '0700', '0700', '0600', '0644']
          - received.results | map(attribute='changed') | list == [true, false]
          - received.results[0].dest == w ~ '/shared/t'
          - unforced is not changed and (w ~ '/shared/key') is not exists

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
