action: ansible.builtin.known_hosts
functions: |
  one=AAAAC3NzaC1lZDI1NTE5AAAAIGRyb3Zlci10ZXN0LWtleS1udW1iZXItb25lLTAwMDAx
  hosts() { printf "# mine\na.test,192.0.2.1 ssh-ed25519 $one\n[b.test]:2222 ssh-ed25519 $one note\n@cert-authority *.test ssh-ed25519 $one\n" >"$1"; }
before:
  - set_fact:
      one: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIGRyb3Zlci10ZXN0LWtleS1udW1iZXItb25lLTAwMDAx
      two: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIGRyb3Zlci10ZXN0LWtleS1udW1iZXItdHdvLTAwMDAy
states:
  absent: ""
  present: hosts ~/.ssh/known_hosts
  hashed: hosts ~/.ssh/known_hosts; ssh-keygen -q -H >/dev/null 2>&1; rm ~/.ssh/known_hosts.old
  private: hosts f; chown nobody f; chmod 600 f
  link: hosts real; ln -s real f
  unended: printf "a.test ssh-ed25519 $one" >f
generate:
  - states: [absent, present, hashed]
    per_state: 3
    always: {name: [A.test], key: ["a.test {{ one }}", "a.test,192.0.2.1 {{ one }} why\n", "a.test {{ two }}", a.test ssh-rsa AAAAB3]}
    sometimes: {state: [absent], hash_host: [true]}
cases:
  - {state: absent, args: {name: a.test}}
  - {state: absent, args: {name: a.test, state: absent}}
  - {state: absent, args: {name: c.test, key: "a.test {{ one }}"}}
  - {state: absent, args: {name: c.test, key: "a.test {{ one }}", hash_host: true}}
  - {state: absent, args: {name: a.test, key: "a.test {{ one }}\n192.0.2.1 {{ one }}\n"}}
  - {state: absent, args: {name: a.test, key: "# a.test:22 SSH-2.0 x\na.test {{ one }}\n"}}
  - {state: absent, args: {name: a.test, key: "a.test {{ one }}", path: /srv/case/no/f}}
  - {state: present, args: {host: a.test, state: absent}, keywords: {diff: true}}
  - {state: present, args: {name: "[b.test]:2222", key: "[b.test]:2222 {{ two }}"}, keywords: {diff: true}}
  - {state: present, args: {name: c.test, key: "@cert-authority *.test {{ one }}", state: absent}}
  - {state: present, args: {name: c.test, key: "@revoked c.test {{ two }}"}}
  - {state: hashed, args: {name: 192.0.2.1, state: absent}}
  - {state: private, args: {name: c.test, key: "c.test {{ one }}", path: /srv/case/f}}
  - {state: link, args: {name: c.test, key: "c.test {{ one }}", path: /srv/case/f}}
  - {state: unended, args: {name: c.test, key: "c.test {{ one }}", path: /srv/case/f}}
scrub: [{text: '\|1\|[\w+/=]+\|[\w+/=]+', with: HASHED}]
except:
  - {at: '^check\.result\.', want: ^$, why: In check mode Ansible leaves out keys that the real run has.}
  - {at: '^(again\.|run\.(files|result\.size))', case: SSH-2.0, why: 'Ansible takes a comment for the key, and adds both again on every run.'}
  - {at: '^(again\.|run\.(files|result\.size))', case: ^unended, why: 'Ansible joins the key to a last line that has no end, which spoils both.'}
  - {at: '^again\.|diff\.after$', case: '"host":', why: 'Ansible shows no difference when it removes a host, and changes on every run if an authority covers that host.'}
