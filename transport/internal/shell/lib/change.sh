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

# _dtouch FLAGS TIME STAMP PATH...: not every touch takes fractions of a second.
_dtouch() {
	_da=$1 _db=$2 _dc=$3
	shift 3
	TZ=UTC0 touch -c $_da -d "$_db" "$@" 2>/dev/null || TZ=UTC0 touch -c $_da -t "$_dc" "$@"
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
