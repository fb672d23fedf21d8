- note: {path: "{{ work }}/note", text: héllo}
  environment: {MOOD: calm}
  register: note
- community.general.archive: {path: "{{ work }}/note", dest: "{{ work }}/note.tar", format: tar}
  register: archive
- community.crypto.openssh_keypair: {path: "{{ work }}/key", type: ed25519, comment: app, backend: opensshbin}
  register: keypair
- ansible.posix.acl: {path: "{{ work }}/key.pub", entity: nobody, etype: user, permissions: r, state: present}
  register: acl
- set_fact:
    results: "{{ results + [note, archive, keypair, acl] }}"
