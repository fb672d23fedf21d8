# Builds the repositories main, extra (disabled) and signed (disabled) in /srv/repo.
set -e
mkdir -p /etc/rpm /etc/yum.repos.d /etc/dnf/vars /srv/repo/{main,extra,signed,loose}
printf '%s\n' '%_dbpath /var/lib/rpm' '%__os_install_post %{nil}' '%_gpg_name dv' '%__gpg /usr/bin/gpg' >/etc/rpm/macros
printf '[main]\ngpgcheck=0\nbest=1\ninstall_weak_deps=0\nclean_requirements_on_remove=1\n' >/etc/dnf/dnf.conf
printf '[main]\nexcludepkgs=dv-lib\n' >/srv/repo/other.conf
rpm --initdb

# rpms REPOSITORY VERSION NAME[;FIELD...]...: empty packages, as subpackages of one build.
rpms() {
  local repository=$1 version=$2 package
  shift 2
  printf 'Name: all\nVersion: %s\nRelease: 1\nSummary: x\nLicense: x\nBuildArch: noarch\n%%description\n' "$version" >/run/spec
  for package; do
    printf '%%package -n %s\nSummary: x\n%%description -n %s\n%%files -n %s\n' "${package//;/$'\n'}" "${package%%;*}" "${package%%;*}"
  done >>/run/spec
  rpmbuild --quiet -bb --define "_rpmdir /srv/repo/$repository" --define '_rpmfilename %%{NAME}-%%{VERSION}.rpm' /run/spec
}
app='dv-app;Requires: dv-lib;Recommends: dv-doc'
rpms main 1 "$app" dv-lib dv-doc 'dv-mail;Provides: dv-mta = 1' dv-tool 'dv-tool-minimal;Provides: dv-tool = 1-1;Conflicts: dv-tool' \
  'dv-user;Requires: dv-tool' 'dv-broken;Requires: dv-none' 'dv-a-name-so-long-that-a-table-of-eighty-columns-has-to-wrap-it;Epoch: 3'
rpms main 2 "$app" 'dv-mail;Provides: dv-mta = 2'
rpms main 10 "$app"
rpms extra 1 dv-extra
rpms signed 1 dv-signed
rpms loose 1 dv-loose

cd /srv/repo
cat >comps.xml <<'END'
<comps><group><id>dv-group</id><name>DV Group</name><description>x</description>
<packagelist><packagereq type="mandatory">dv-mail</packagereq><packagereq type="optional">dv-doc</packagereq></packagelist></group></comps>
END
cat >updateinfo.xml <<'END'
<updates><update type="security"><id>DV-1</id><title>x</title><pkglist><collection>
<package name="dv-app" version="2" release="1" epoch="0" arch="noarch"><filename>dv-app-2.rpm</filename></package>
</collection></pkglist></update></updates>
END
gpg -q --batch --passphrase '' --quick-gen-key dv rsa2048 sign never
gpg -a --export dv >key.asc
rpmsign --addsign signed/*.rpm >/dev/null
createrepo_c -q -g /srv/repo/comps.xml main
modifyrepo_c updateinfo.xml main/repodata
createrepo_c -q extra
createrepo_c -q signed
gpg -a --detach-sign signed/repodata/repomd.xml
gpgconf --kill all
cat >/etc/yum.repos.d/dv.repo <<'END'
[main-1]
name=x
baseurl=file:///srv/repo/main
gpgcheck=0
[extra]
name=x
baseurl=file:///srv/repo/extra
enabled=0
[signed]
name=x
baseurl=file:///srv/repo/signed
enabled=0
gpgcheck=1
repo_gpgcheck=1
gpgkey=file:///srv/repo/key.asc
END
dnf -q --releasever=1 makecache
