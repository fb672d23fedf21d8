# _dread PATH LIMIT
_dread() {
	if [ -d "$1" ]; then _dsay error Is a directory; false
	elif [ -p "$1" ]; then _dsay error Is a named pipe; false
	elif [ ! -r "$1" ]; then _dsay error $(cat "$1" 2>&1 >/dev/null); false
	elif [ "$2" = 0 ]; then cat "$1"
	else head -c $(($2 + 1)) "$1"
	fi
}

# _dreadall SEPARATOR LIMIT PATH...: print small files with one process, each followed by
# SEPARATOR, and reply. If that fails, a reply as from _dread follows for each.
_dreadall() {
	_dseparator=$1 _dlimit=$2
	shift 2
	_dtogether "$@" && { _dsay 0; return; }
	_dsay 1
	for _dp; do _dread "$_dp" "$_dlimit"; _dsay $?; done
}

_dtogether() {
	_dn=0 _dfiles=
	for _dp; do
		[ -f "$_dp" ] && [ -r "$_dp" ] || return
		_dn=$((_dn + 1))
		_dfiles="$_dfiles \"\${$_dn}\" \"\$_dbase.s\""
	done
	[ -z "$(find -L "$@" -prune -size +256 2>&1)" ] && _dscratch && _dnew "$_dbase.s" || return
	printf %s "$_dseparator" >>"$_dbase.s" && eval "head -q -c $((_dlimit + 1)) $_dfiles"
	set -- $?
	rm -f "$_dbase.s"
	return "$1"
}

# _dvariable NAME: print a variable of the environment, or fail.
_dvariable() {
	[ "$1" != LC_ALL ] || { printf %s "${_dlocale#x}"; [ "$_dlocale" ]; return; }
	[ "$_dexports" ] || _dexports=$(export -p)
	case $_dexports in *" $1="*) eval "printf %s \"\$$1\"" ;; *) false ;; esac
}
