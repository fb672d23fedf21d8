action: community.crypto.openssh_keypair
functions: |
  have() { cp -p /srv/keys/$1 f; cp -p /srv/keys/$1.pub f.pub; }
setup: |
  mkdir /srv/keys; cd /srv/keys
  ssh-keygen -q -N '' -t ed25519 -C old -f ed
  ssh-keygen -q -N '' -t ed25519 -C other -f other
  ssh-keygen -q -N '' -t rsa -b 1024 -m PEM -C 'two words' -f rsa
  ssh-keygen -q -N secret -a 1 -t ed25519 -C locked -f locked
keywords: {diff: true}
states:
  absent: ""
  ed25519: have ed
  rsa: have rsa
  shared: have ed; chown nobody:daemon f f.pub; chmod 640 f
  open: have ed; chmod 644 f
  no-public: have ed; rm f.pub
  wrong-public: have ed; cp /srv/keys/other.pub f.pub
  other-public: have ed; cp /srv/keys/rsa.pub f.pub
  only-public: have ed; rm f
  locked: have locked
  broken: echo text >f; chmod 600 f
  folder: mkdir f
# Keys differ by chance, so this tells which key is there, and whether the two files agree.
observe: |
  [ -f f ] && half=$(ssh-keygen -P '' -yf f 2>/dev/null) || exit 0
  echo "$half" | ssh-keygen -lf - | cut -d' ' -f1,3-
  half=$(echo "$half" | cut -d' ' -f2)
  grep -lF "$half" /srv/keys/*.pub f.pub 2>/dev/null || true
generate:
  - states: [absent, ed25519, rsa, no-public, wrong-public, only-public, locked, broken]
    always:
      path: [/srv/case/f]
      type: [ed25519]
      regenerate: []
    sometimes:
      comment: [old, new words, ""]
      force: [true]
      mode: ["0400"]
      owner: [nobody]
      group: [daemon]
      backend: [opensshbin]
cases:
  - {state: rsa, args: {path: /srv/case/f, size: 1024}}
  - {state: rsa, args: {path: /srv/case/f, size: 1280, comment: longer}}
  - {state: ed25519, args: {path: /srv/case/f, type: ed25519, size: 9, comment: new, unsafe_writes: true, attributes: "", seuser: u, serole: r, setype: t, selevel: s0}}
  - {state: shared, args: {path: /srv/case/f, type: ecdsa, size: 384}}
  - {state: open, args: {path: /srv/case/f, type: ed25519}}
  - {state: open, args: {path: /srv/case/f, type: ed25519, force: true}}
  - {state: other-public, args: {path: /srv/case/f, type: ed25519}}
  - {state: ed25519, args: {path: /srv/case/f, state: absent}}
  - {state: only-public, args: {path: /srv/case/f, state: absent}}
  - {state: absent, args: {path: /srv/case/f, type: ecdsa, size: 300}}
  - {state: absent, args: {path: /srv/case/f, type: rsa1}}
  - {state: absent, args: {path: /srv/case/no/f, type: dsa}}
  - {state: folder, args: {path: /srv/case/f, state: absent}}
  # These go to Ansible's module, which needs a library that the machine lacks.
  - {state: absent, args: {path: /srv/case/f, type: ed25519, passphrase: secret words}}
  - {state: absent, args: {path: /srv/case/f, backend: cryptography, private_key_format: pkcs8}}
scrub:
  - {text: 'SHA256:[\w+/]{43}', with: FINGERPRINT}
  - {text: '(?s)(changes:|content:\n-----BEGIN).*', with: PRIVATE}
  - {text: 'AAAA[\w+/=]{40,}', with: KEY}
except:
  - {at: 'files\./srv/case/f$', case: '^open .*force', got: file 0640, why: Ansible lets everyone read a new key if they could read the old one}
  - {at: 'result\.diff\.|^run\.(files|observed)', case: ^other-public, why: Ansible replaces a good private key because the public one has another type}
