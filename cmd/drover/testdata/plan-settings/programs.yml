# A plan stops each of these at its first program, but for the download, which goes to a scratch folder.
# None may try again, or leave scratch work behind.
- hosts: all
  gather_facts: false
  tasks:
    - get_url: { url: "file:///etc/hostname", dest: /srv/download }
    - uri: { url: "http://127.0.0.1:1/", method: POST, body: x, dest: /srv/answer }
    - archive: { path: /etc/skel, dest: /srv/skel.tgz }
    - tempfile: { state: directory }
    - openssh_keypair: { path: /srv/key, type: ed25519 }
    - mount: { path: /mnt/memory, src: tmpfs, fstype: tmpfs, state: mounted }
    - acl: { path: /srv, entry: "user:daemon:r", state: present }
    - locale_gen: { name: nb_NO.UTF-8 }
    - wait_for: { path: /srv/never, timeout: 3600 }
