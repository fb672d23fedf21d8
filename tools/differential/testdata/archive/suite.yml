action: community.general.archive
functions: |
  sources() {
    mkdir -p d/sub d/empty e; echo a >d/a.txt; echo b >d/sub/b.log; echo c >'d/-c ü\n'; echo x >e/x; echo one >f; echo two >g
    chmod 750 d/a.txt; chown nobody d/sub
  }
  aged() { find . -mindepth 1 ! -name 'out*' -exec touch -hd '2020-01-02 03:04:06' {} +; }
  packed() { tar -caf $1 d/sub d/empty d/a.txt --no-unquote 'd/-c ü\n'; }
setup: apt-get -qq install --no-install-recommends zip unzip bzip2 xz-utils >/dev/null 2>&1
states:
  plain: sources; aged
  links: sources; ln -s a.txt d/link; ln -s ../e d/folder; ln -s nowhere d/dangling; ln -s e l; mkfifo d/pipe; aged
  packed: sources; aged; packed out.tgz; chown nobody out.tgz; chmod 640 out.tgz
  stale: sources; aged; packed out.tgz; echo more >>d/a.txt; aged
  compressed: sources; aged; gzip -k f
  outdated: sources; gzip -k f; echo uno >f; aged
  cut-off: sources; aged; gzip -c f | head -c -4 >f.gz
  linked-dest: sources; aged; echo old >out.real; ln -s out.real out.tgz
  gone: sources; packed out.tgz; rm -r d
# The bytes of an archive depend on the program that made it, so this prints what each holds.
observe: |
  exec python3 - <<'END'
  import bz2, glob, gzip, lzma, os, tarfile, zipfile
  for path in sorted(glob.glob("out*") + glob.glob("f.*") + glob.glob("d/out*")):
      try:
          if tarfile.is_tarfile(path):
              with tarfile.open(path) as t:
                  lines = [(m.name, m.type, m.mode, m.uname, int(m.mtime), m.linkname, m.isfile() and t.extractfile(m).read()) for m in t]
          elif zipfile.is_zipfile(path):
              with zipfile.ZipFile(path) as z:
                  lines = [(m.filename, m.external_attr >> 16, m.date_time, z.read(m)) for m in z.infolist()]
          else:
              lines = [{"gz": gzip, "bz2": bz2, "xz": lzma}[path.split(".")[-1]].open(path).read()]
      except Exception:
          lines = ["unreadable"]
      print(path, open(path, "rb").read(2) if not path.endswith("tar") else "")
      for line in sorted(lines):
          print(path, ascii(line))
  END
generate:
  - states: [plain]
    always:
      path: [/srv/case/f]
      format: []
    sometimes:
      mode: ["0600"]
      remove: [true]
  - states: [plain]
    chance: 0.3
    always:
      path: [/srv/case/d, /srv/case/d/, [/srv/case/d/sub, /srv/case/e, /srv/case/missing], /srv/case/d/*, [/srv/case/f, /srv/case/g]]
      dest: [/srv/case/out]
      format: []
    sometimes:
      exclusion_patterns: [["*.log", "d/sub", "/srv/*/a.txt"]]
      owner: [nobody]
      group: [daemon]
      remove: [true]
cases:
  - {state: plain, args: {path: /srv/case/d, dest: /srv/case/out.zip, format: zip, exclusion_patterns: ["*/-c*"]}}
  - {state: plain, args: {path: /srv/case/d, dest: /srv/case/out.zip, format: zip, exclusion_patterns: ["/srv/*/a.txt", "d/sub/*"]}}
  - {state: plain, args: {path: /srv/case/d, dest: /srv/case/out.tgz, exclusion_patterns: ["*.log", d/empty], remove: true}}
  - {state: plain, args: {path: "/srv/case/?", dest: /srv/case/out.tar, format: tar, exclude_path: [/srv/case/e, "/srv/case/g*", /srv/case/d/a.txt]}}
  - {state: plain, args: {path: /srv/case/f, dest: /srv/case/out.tgz, force_archive: true, unsafe_writes: true, attributes: "", seuser: u, serole: r, setype: t, selevel: s0}}
  - {state: plain, args: {path: /srv/case/d, dest: /srv/case/d/out.tar, format: tar}}
  - {state: links, args: {path: [/srv/case/d, /srv/case/l], dest: /srv/case/out.tgz}}
  - {state: links, args: {path: /srv/case/d/link, dest: /srv/case/out.gz}}
  - {state: links, args: {path: [/srv/case/d/link, /srv/case/l], dest: /srv/case/out.zip, format: zip}}
  - {state: packed, args: {path: /srv/case/d, dest: /srv/case/out.tgz}}
  - {state: packed, args: {path: /srv/case/d, dest: /srv/case/out.tgz, mode: g+w}}
  - {state: packed, args: {path: /srv/case/d, dest: /srv/case/out.tgz, format: xz}}
  - {state: stale, args: {path: /srv/case/d, dest: /srv/case/out.tgz}}
  - {state: compressed, args: {path: /srv/case/f}}
  - {state: compressed, args: {path: /srv/case/f, remove: true}}
  - {state: outdated, args: {path: /srv/case/f}}
  - {state: cut-off, args: {path: /srv/case/f, remove: true}}
  - {state: linked-dest, args: {path: /srv/case/e, dest: /srv/case/out.tgz}}
  - {state: gone, args: {path: /srv/case/d, dest: /srv/case/out.tgz, mode: "0600"}}
  - {state: plain, args: {path: /srv/case/missing}}
  - {state: plain, args: {path: /srv/case/none*, dest: /srv/case/out}}
  - {state: plain, args: {path: /srv/case/d}}
  - {state: plain, args: {path: /srv/case/d, dest: /srv/case/d/out, remove: true}}
  - {state: plain, args: {path: /srv/case/d, dest: /srv/case/no/out}}
vary: [^result\.size$]
unordered: [^result\.(archived|expanded_paths)$]
scrub:
  - {text: '(?s) (bytes=|size=\d+ sha1=|content=kept|content:|changes:).*', with: ""}
  - {text: "out b'[-./a-z][^']*'", with: out TAR} # its first name, which may be that of an extended header
except:
  - {at: \.status$, case: '^compressed .*remove', got: ^changed$, why: Ansible says ok when it only removes the sources}
  - {at: '^run\.status$|^law\.check-predicts$', case: '^packed \{"dest":"[^"]*","path":"[^"]*"\}$', why: Ansible compares the bytes of headers and not what they say}
