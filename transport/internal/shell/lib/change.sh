# _dchmod MODE PATH...: as chmod, but leave links alone.
_dchmod() {
	_dmode=$1 _dn=0 _dfiles=
	shift
	for _dp; do
		_dn=$((_dn + 1))
		[ -L "$_dp" ] || _dfiles="$_dfiles \"\${$_dn}\""
	done
	[ -z "$_dfiles" ] || eval "chmod $_dmode $_dfiles"
}

# _dchown FLAG OWNER GROUP PATH...: a chown may split a name at a dot, so it gets a
# number for such a name. Uutils' chgrp refuses a number that has no name.
_dchown() {
	_da=$1 _downer=$2 _dgroup=$3
	case $2 in *.*) _downer=$(id -u -- "$2" 2>/dev/null) || { echo "invalid user: '$2'"; return 1; } ;; esac
	case $3 in *.*) _dgroup=$({ getent group -- "$3" || cat /etc/group; } 2>/dev/null | _dgid "$3") ;; esac
	shift 3
	# When it fails for both, BusyBox's does not say for which.
	[ "$_downer" ] && [ "$_dgroup" ] && chown $_da -- "$_downer:$_dgroup" "$@" 2>/dev/null && return
	[ -z "$_downer" ] || chown $_da -- "$_downer" "$@" || return
	[ -z "$_dgroup" ] || chown $_da -- ":$_dgroup" "$@"
}

_dgid() {
	while IFS=: read -r _da _db _dc _db; do [ "$_da" != "$1" ] || { echo "$_dc"; return; }; done
	printf '%s\n' "$1"
}

# _dtouch FLAGS TIME STAMP PATH...: not every touch takes fractions of a second, and
# with -c uutils' passes over a link that leads nowhere.
_dtouch() {
	_da=$1 _db=$2 _dc=$3
	shift 3
	for _dp; do
		[ -e "$_dp" ] || { [ -L "$_dp" ] && [ "$_da" != "${_da%-h}" ]; } || { ls -Ld "$_dp" >/dev/null; return 1; }
	done
	TZ=UTC0 touch $_da -d "$_db" "$@" 2>/dev/null || TZ=UTC0 touch $_da -t "$_dc" "$@"
}

# _dmkdir PATH...: give those that are not folders yet to _dmake.
_dmkdir() {
	_dn=0 _dfiles=
	for _dp; do
		_dn=$((_dn + 1))
		[ -d "$_dp" ] || _dfiles="$_dfiles \"\${$_dn}\""
	done
	[ -z "$_dfiles" ] || eval "_dmake $_dfiles"
}

# _drename NEW PATH: mv would move NEW into a folder that PATH is, or links to.
_drename() {
	[ -d "$2" ] || { mv -f "$1" "$2"; return; }
	[ -L "$2" ] || { echo 'Is a directory'; return 1; }
	_dundo="rm -rf \"\$_dt.d\"; $_dundo"
	mkdir "$1.d" && mv "$1" "$1.d/${2##*/}" && mv -f "$1.d/${2##*/}" "${2%/*}/" && rmdir "$1.d"
}

# _dlink FLAG TARGET PATH TEMPORARY
_dlink() {
	[ -e "$3" ] || [ -L "$3" ] || { ln $1 -- "$2" "$3"; return; }
	[ -z "$1" ] && [ ! -L "$3" ] && [ "$2" -ef "$3" ] && return
	_dt=$4 _dundo='rm -f "$_dt"'
	ln $1 -- "$2" "$_dt" && _drename "$_dt" "$3" && _dundo=
}
