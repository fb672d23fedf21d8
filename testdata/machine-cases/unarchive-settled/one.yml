- shell: rm -rf /srv/to; mkdir /srv/to
- &unpack
  unarchive: {src: "/srv/{{ item.src }}", dest: /srv/to, remote_src: true, list_files: true, owner: "{{ item.with.owner | default(omit) }}",
              mode: "{{ item.with.mode | default(omit) }}", extra_opts: "{{ item.with.extra_opts | default(omit) }}"}
  register: first
- command: rm /srv/trials
- {<<: *unpack, register: second}
- shell: "[ ! -e /srv/trials ] && cd /srv/to && {{ item.spoil }}"
- {<<: *unpack, register: third, ignore_errors: true}
- assert:
    that:
      - first is changed and second is not changed and second.files == first.files
      - third is failed == item.refused | default(false)
      - third is failed or third is changed != item.harmless | default(false)
    quiet: true
