action: ansible.builtin.rpm_key
setup: |
  apt-get -qq install --no-install-recommends rpm >/dev/null 2>&1
  mkdir -p /srv/www /root/.gnupg; cd /srv/www; cp /run/suite/files/*.asc .
  cat one.asc two.asc >both.asc
  { echo 'Our key, for all packages:'; sed 's/^-----BEGIN.*/&\nVersion: any/' one.asc; } >noted.asc
  gpg --dearmor <one.asc >one.gpg
  echo nothing >text
  systemd-run -q python3 -m http.server -b 127.0.0.1 -d /srv/www 8000
  until curl -so /dev/null 127.0.0.1:8000; do sleep 0.1; done
states:
  none: ""
  one: rpm --import /srv/www/one.asc
  both: rpm --import /srv/www/one.asc /srv/www/two.asc
observe: rpm -qa | sort
cases:
  - {state: none, args: {key: /srv/www/one.asc}}
  - {state: none, args: {key: /srv/www/noted.asc}}
  - {state: none, args: {key: /srv/www/both.asc}}
  - {state: none, args: {key: /srv/www/one.gpg}}
  - {state: none, args: {key: /srv/www/text}}
  - {state: none, args: {key: /srv/www/missing}}
  - {state: none, args: {key: "http://127.0.0.1:8000/two.asc", validate_certs: false}}
  - {state: none, args: {key: "file:///srv/www/two.asc"}}
  - {state: none, args: {key: "http://127.0.0.1:8000/missing"}}
  - {state: none, args: {key: "http://127.0.0.1:8000/text"}}
  - {state: none, args: {key: /srv/www/one.asc, fingerprint: "a6ed 17bd 8517 2164 bf62 f199 076a 8c99 8498 174a"}}
  - {state: none, args: {key: /srv/www/one.asc, fingerprint: [A6ED17BD85172164BF62F199076A8C998498174A, DC5150C1342D49AB119C98E71C9F3EA1AEA2BCAE]}}
  - {state: none, args: {key: /srv/www/one.asc, fingerprint: [A6ED17BD85172164BF62F199076A8C998498174A, B7040F6B5D2DF1B56423FE44943EA164D46E39E2]}}
  - {state: none, args: {key: /srv/www/one.asc, state: absent}}
  - {state: none, args: {key: "8498174a"}}
  - {state: one, args: {key: /srv/www/one.asc, fingerprint: B7040F6B5D2DF1B56423FE44943EA164D46E39E2}}
  - {state: one, args: {key: /srv/www/one.gpg}}
  - {state: one, args: {key: /srv/www/two.asc}}
  - {state: one, args: {key: /srv/www/both.asc}}
  - {state: one, args: {key: "0x8498174a"}}
  - {state: both, args: {key: "076A8C998498174A", state: absent}}
  - {state: both, args: {key: B7040F6B5D2DF1B56423FE44943EA164D46E39E2, state: absent}}
  - {state: both, args: {key: "http://127.0.0.1:8000/two.asc", state: absent}}
  - {state: both, args: {key: "1C9F3EA1AEA2BCAE", state: absent}}
ignore: ['^files\./root/\.(gnupg|rpmdb)', '^files\./var/lib/rpm']
except:
  - {at: '\.(status|observed)$', case: '^both .*"B7040F6B5D2DF1B56423FE44943EA164D46E39E2"', why: Ansible takes a key that is given by its fingerprint to be absent}
  - {at: '\.(status|observed)$', case: 'file:', why: Ansible takes a file that it has read for a failed download}
  - {at: '^check\.status$', got: is a subkey, why: Ansible's check mode does not foresee that rpm refuses a subkey}
