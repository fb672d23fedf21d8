export GIT_AUTHOR_DATE='2020-01-01 00:00Z' GIT_COMMITTER_DATE='2020-01-01 00:00Z'

install_git() {
  apt-get -qq download $(apt-get -qqs install --no-install-recommends git | awk '/^Inst/ {print $2}' | grep -v 'perl\|git-man')
  for deb in *.deb; do dpkg --fsys-tarfile $deb | tar -xC / --keep-directory-symlink --exclude=./usr/share/{locale,doc,git-core/templates/*}; rm $deb; done
  printf '[user]\nname = a\nemail = a@test\n[protocol "file"]\nallow = always\n[init]\ndefaultBranch = master\n' >/etc/gitconfig
}

# commit FILE TEXT
commit() { echo "$2" >"$1"; git add "$1"; git commit -qm "$2" "${@:3}"; }

# describe prints what the checkout or bare repository in /srv/case/w holds.
describe() {
  cd /srv/case/w 2>/dev/null && [ -e .git -o -e HEAD ] || return 0
  echo "on $(git symbolic-ref -q HEAD) $(git rev-parse -q --verify HEAD), shallow: $(git rev-parse --is-shallow-repository)"
  git for-each-ref --format='%(refname) %(objectname:short)'
  git config --local --list | sort
  cat .git/objects/info/alternates 2>/dev/null || true
}
