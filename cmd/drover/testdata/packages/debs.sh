#!/bin/sh
# Builds a small repository in /srv/debs, and makes it apt's only source.
set -eu
mkdir -p /srv/debs /srv/loose /srv/empty /srv/gpg && cd /srv
deb() { # FOLDER NAME VERSION [FIELD]
	mkdir -p build/DEBIAN build/etc
	printf 'Package: %s\nVersion: %s\nArchitecture: all\nSection: misc\nMaintainer: A <a@example.org>\nDescription: test\n%b' "$2" "$3" "${4:+$4\n}" >build/DEBIAN/control
	echo same >"build/etc/$2.conf"
	echo "/etc/$2.conf" >build/DEBIAN/conffiles
	printf '#!/bin/sh\n/usr/sbin/policy-rc.d; echo $? >/srv/policy\n' >build/DEBIAN/postinst
	chmod 755 build/DEBIAN/postinst
	dpkg-deb -Znone -b build "$1/$2_$3.deb" >/dev/null
	rm -r build
}
deb debs dv-app 1.9-1 'Depends: dv-lib\nRecommends: dv-extra'
deb debs dv-app 1.10-1 'Depends: dv-lib\nRecommends: dv-extra'
deb debs dv-lib 1.0
deb debs dv-extra 1.0
deb debs dv-mail 1.0 'Provides: dv-mta'
deb debs dv-mail 2.0 'Provides: dv-mta'
deb loose dv-loose 1.0 'Depends: dv-extra'
deb loose dv-loose 2.0 'Depends: dv-extra'
(cd debs && dpkg-scanpackages -m . >Packages 2>/dev/null)
: >empty/Packages
rm -rf /etc/apt/sources.list.d/* /var/lib/apt/lists/* /var/lib/apt/periodic /var/lib/apt/extended_states /etc/apt/apt.conf.d/*
echo 'deb [trusted=yes] file:/srv/debs ./' >/etc/apt/sources.list
touch -d yesterday /var/lib/apt/lists

gpg -q --homedir gpg --batch --passphrase '' --quick-gen-key 'Test <a@example.org>' ed25519 sign never 2>/dev/null
gpg -q --homedir gpg --armor --export >key.asc 2>/dev/null
gpg -q --homedir gpg --export >key.gpg 2>/dev/null
