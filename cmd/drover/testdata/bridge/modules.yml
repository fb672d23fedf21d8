- note: {path: "{{ work }}/note", text: héllo}
  environment: {MOOD: calm}
  register: note
- community.general.filesize: {path: "{{ work }}/blank", size: 4KiB, blocksize: 512B}
  register: blank
- community.general.pam_limits: {dest: "{{ work }}/limits", domain: app, limit_type: soft, limit_item: nofile, value: "64"}
  register: limits
# The built-in action declines to name a member with two dots.
- community.general.archive: {path: ["{{ work }}/blank", "{{ work }}/../work/note"], dest: "{{ work }}/both.tar", format: tar}
  register: archive
- copy: {dest: "{{ work }}/poem", content: "red\n", force: false}
- ansible.posix.patch: {src: poem.patch, dest: "{{ work }}/poem"}
  register: patch
- whoami:
  register: who
- set_fact:
    results: "{{ results + [note, blank, limits, archive, patch, who] }}"
