# A write fills the temporary file $_dt, and then renames it.

# _dtemp PATH PRIVATE: create $_dt. Only a file that will be new, and have the
# usual mode, starts with that mode.
_dtemp() {
	_dt=$1 _dundo='rm -f "$_dt"'
	[ "$2" ] || { _dnew "$_dt"; return; }
	[ "$_dumask" ] || _dumask=$(umask)
	umask 077
	_dnew "$_dt"
	set -- $?
	umask "$_dumask"
	return "$1"
}

# _dspool NAME: create a private $_dt wherever there is room.
_dspool() {
	for _dp in "$TMPDIR" /var/tmp /tmp "$HOME"; do
		[ -d "$_dp" ] && _dtemp "$_dp/$1" 1 2>/dev/null && return
	done
	echo 'no temporary folder is writable'
	return 1
}

# _dverifier: choose how _dverify sums up $_dt. A CRC costs a sixth of SHA-1.
_dverifier() {
	if command -v cksum >/dev/null; then
		_dsay crc
		_dverify() { cksum <"$_dt"; }
	else
		_dverify() { _dhash sha1 <"$_dt"; }
	fi
}

# _dreceive SIZE: copy raw input to $_dt. Any that is left unread would be taken
# for commands, so a full disk must not stop the reading, and if something else
# does the shell must end. Where dd can count bytes it is much the faster.
_dreceive() {
	if dd iflag=fullblock,count_bytes count=0 >/dev/null; then
		set -- dd bs=65536 iflag=fullblock,count_bytes "count=$1"
	else
		set -- head -c "$1"
	fi
	_dsay 0
	{ "$@" <&3 || kill -USR1 $$; } | { cat 2>&1 >>"$_dt" || ! cat >/dev/null; }
}

# Older GNU cps, which refuse --reflink=never, include some that empty the file.
_dcopyattrs() { cp --attributes-only --reflink=never --preserve=all --no-preserve=timestamps,links "$@" 2>/dev/null; }

# _dinherit OLD NEW: only root can give a file away, so chown may fail.
_dinherit() {
	[ -f "$1" ] && [ ! -L "$1" ] || return 0
	_dcopyattrs "$1" "$2" && return
	_da=$(stat -c '%u %g %a' "$1" 2>/dev/null || stat -f '%u %g %Mp%Lp' "$1") || return
	set -- "$1" "$2" $_da
	chown "$3:$4" "$2" 2>/dev/null || chgrp "$4" "$2" 2>/dev/null
	chmod "$5" "$2" || return
	command -v chcon >/dev/null && chcon --reference="$1" "$2" 2>/dev/null
	command -v getfacl >/dev/null && { getfacl "$1" | setfacl -M - "$2"; } 2>/dev/null
	return 0
}

# _dinheritall ./NAME...: as _dinherit, in a staging folder, from its parent.
_dinheritall() {
	_dn=0 _dfiles=
	for _dp; do
		_dn=$((_dn + 1))
		[ -e ".$_dp" ] && [ ! -L ".$_dp" ] || continue
		[ -d ".$_dp" ] && return 1
		[ -f ".$_dp" ] && _dfiles="$_dfiles \".\${$_dn}\""
	done
	[ -z "$_dfiles" ] || eval "_dcopyattrs $_dfiles ." || for _dp; do _dinherit ".$_dp" "$_dp" || return; done
}

# _dlocked FOLDER COMMAND...: the kernel's lock on the folder leaves nothing
# behind, whatever happens. Without it, a file's existence is the lock.
_dlocked() {
	_dlock=$1.drover-lock _dn=0
	shift
	[ -r "${_dlock%/*}/" ] && { if flock 9 2>/dev/null; then "$@"; return; fi; } 9<"${_dlock%/*}/"
	[ -w "${_dlock%/*}/" ] || { "$@"; return; }
	until _dnew "$_dlock" 2>/dev/null; do
		[ $((_dn += 1)) -lt 600 ] || { echo "another writer holds $_dlock; if there is none, delete it"; return 1; }
		sleep 0.1 2>/dev/null || sleep 1
	done
	_dundo="rm -f \"\$_dlock\"; $_dundo"
	"$@" && rm -f "$_dlock"
}

# _dsame PATH SHA1
_dsame() {
	if [ ! -e "$1" ]; then [ -z "$2" ] && return
	elif [ "$2" ]; then
		_da=$(_dhash sha1 <"$1") || return
		[ "${_da%% *}" = "$2" ] && return
	fi
	_dsay conflict
	return 1
}

# _dbackup PATH NUMBER
_dbackup() {
	[ -f "$1" ] || return 0
	_da=.$2.$(date +%Y-%m-%d@%H:%M:%S)~
	[ ! -e "$1$_da" ] && { cp -p "$1" "$1$_da" || { rm -f "$1$_da"; false; }; } && _dsay backup "$_da"
}
