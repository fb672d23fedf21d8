# Comes before each action's "before", on the machine, with n set. It puts the inputs of
# that size in /srv/in, and leaves the shell in an empty /srv/out.
set -e
some=$((n / 10 + 1)) few=$((n / 100 + 1))
if [ ! -d /srv/$n ]; then mkdir /srv/$n; python3 /srv/kit/inputs.py /srv/$n $n; fi
ln -sfn $n /srv/in
rm -rf /srv/out; mkdir /srv/out; cd /srv/out

# have PACKAGE...: installs what is missing.
have() { dpkg -s "$@" >/dev/null 2>&1 || DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "$@" >/dev/null; }

# keys COUNT PREFIX: prints public keys for SSH, each after PREFIX with its number in place of #.
keys() {
  python3 -c 'import base64, sys
for i in range(int(sys.argv[1])):
    print(sys.argv[2].replace("#", str(i)) + "ssh-ed25519", base64.b64encode(b"\0\0\0\vssh-ed25519\0\0\0 " + i.to_bytes(32, "big")).decode())' "$@"
}
