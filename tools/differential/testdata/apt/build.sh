# Builds two releases in /srv/repo and some loose packages in /srv/loose, and makes the releases apt's only sources.
set -e
export SOURCE_DATE_EPOCH=1600000000

# deb FOLDER NAME VERSION ARCHITECTURE [FIELD...]: a package with one conffile. Its postinst asks
# policy-rc.d whether a service may start, and fails while /srv/case/fail exists.
deb() {
  local root=/run/build/$2_$3_$4 folder=$1 name=$2 file=/etc/$2.$4.conf
  mkdir -p "$root/DEBIAN" "$root/etc" "$folder"
  echo "version $3" >"$root$file"
  echo "$file" >"$root/DEBIAN/conffiles"
  printf '%s\n' "Package: $2" "Version: $3" "Architecture: $4" 'Maintainer: x <x@example.org>' 'Description: x' "${@:5}" >"$root/DEBIAN/control"
  [ "$name" != dv-service ] || install /dev/stdin "$root/DEBIAN/postinst" <<'END'
#!/bin/sh
if [ -x /usr/sbin/policy-rc.d ]; then /usr/sbin/policy-rc.d dv-service start; fi
echo "policy $?" >/srv/case/started
[ ! -e /srv/case/fail ]
END
  dpkg-deb -Znone -b "$root" "$folder" >/dev/null
}

main=/srv/repo/main extra=/srv/repo/extra loose=/srv/loose
for version in 1.0 1.1 2.0; do deb $main dv-app $version all 'Depends: dv-lib' 'Recommends: dv-doc'; done
deb $extra dv-app 3.0 all 'Depends: dv-lib'
deb $main dv-lib 1.0 all
deb $main dv-doc 1.0 all
deb $main dv-user 1.0 all 'Depends: dv-app'
deb $main dv-rival 1.0 all 'Conflicts: dv-app'
deb $main dv-service 1.0 all
deb $main dv-mail 1.0 all 'Provides: dv-mta, dv-daemon'
deb $main dv-web 1.0 all 'Provides: dv-daemon'
deb $main dv-grow 1.0 all
deb $main dv-grow 2.0 all 'Depends: dv-lib' 'Recommends: dv-doc'
deb $main dv-swap 1.0 all
deb $main dv-swap 2.0 all 'Conflicts: dv-web'
native=$(dpkg --print-architecture)
for arch in "$native" s390x; do
  deb $main dv-arch 1.0 "$arch" 'Multi-Arch: same'
  deb $main dv-tool 1.0 "$arch" 'Multi-Arch: foreign'
done
deb $loose dv-loose 1.0 all
deb $loose dv-loose 2.0 all 'Depends: dv-none | dv-daemon | dv-lib (>= 1.0), dv-mta' 'Recommends: dv-doc'
deb $loose dv-pinned 1.0 all 'Depends: dv-loose (= 1.0)'
deb $loose dv-needy 1.0 all 'Depends: dv-lib, dv-app (>= 9)'
deb $loose dv-newer 1.0 all 'Pre-Depends: dv-app (>> 1.0)'
deb $loose dv-clash 1.0 all 'Depends: dv-mail' 'Conflicts: dv-app'
deb $loose dv-heir 1.0 all 'Conflicts: dv-app' 'Replaces: dv-app' 'Provides: dv-app'
deb $loose dv-alien 1.0 s390x 'Depends: dv-arch, dv-tool'

printf '%s\n' 'Package: dv-source' 'Binary: dv-source' 'Version: 1.0' 'Architecture: all' 'Build-Depends: dv-lib' 'Directory: .' >$main/Sources
for release in main extra; do
  cd /srv/repo/$release
  apt-ftparchive packages . >Packages
  { echo "Suite: $release"; [ $release = main ] || echo 'NotAutomatic: yes'; apt-ftparchive release .; } >../Release
  mv ../Release .
done
printf '%s\n' "deb [trusted=yes] file:$main ./" "deb [trusted=yes] file:$extra ./" "deb-src [trusted=yes] file:$main ./" >/etc/apt/sources.list
# apt takes its binary caches for current if dpkg's status changes within one second and keeps its size.
echo 'Dir::Cache::pkgcache ""; Dir::Cache::srcpkgcache ""; APT::Build-Essential "dpkg"; Acquire::Languages "none"; Acquire::Retries "0";' >/etc/apt/apt.conf.d/suite
dpkg --add-architecture s390x
apt-get -qq update
