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

# _dcopyattrs OLD... NEW: only GNU's cp is trusted with a file that has its new
# content, and only one that knows --reflink=never: older ones may empty the file.
_dcopyattrs() {
	_dgnucp && cp --attributes-only --reflink=never --preserve=all --no-preserve=timestamps,links "$@" 2>/dev/null
}

_dgnucp() {
	[ "$_dcp" ] || case $(cp --version 2>/dev/null) in *'(GNU coreutils)'*) _dcp=gnu ;; '') _dcp=plain ;; *) _dcp=other ;; esac
	[ "$_dcp" = gnu ]
}

# _dcarry OLD NEW: any other cp gives the extended attributes to a third file, which
# then gets the new content. So it can't matter what that cp does with the old.
_dcarry() {
	set -- "$1" "$2" "${2%/*}/.drover-$_did"
	mkdir -m 700 "$3" || return
	cp -L --attributes-only --preserve=xattr "$1" "$3/f" && chmod 600 "$3/f" && cat "$2" >"$3/f" && mv -f "$3/f" "$2"
	rm -rf "$3"
} 2>/dev/null

# _dkeep OLD NEW: give NEW the owner, mode, ACL, label and extended attributes of OLD.
# Only root can give a file away, so chown may fail.
_dkeep() {
	_dcopyattrs "$1" "$2" && return
	[ "$_dcp" = plain ] || _dcarry "$1" "$2"
	_da=$(stat -L -c '%u %g %a' "$1" 2>/dev/null || stat -L -f '%u %g %Mp%Lp' "$1") || return
	set -- "$1" "$2" $_da
	chown "$3:$4" "$2" 2>/dev/null || chown ":$4" "$2" 2>/dev/null
	command -v getfacl >/dev/null && { getfacl "$1" | setfacl --set-file=- "$2"; } 2>/dev/null
	command -v getfattr >/dev/null && { getfattr -d -m - -e hex "$1" | while IFS== read -r _da _db; do
		[ -z "$_db" ] || setfattr -n "$_da" -v "$_db" "$2"
	done; } 2>/dev/null
	_dselinux && chcon "$(stat -L -c %C "$1")" "$2" 2>/dev/null
	chmod "$5" "$2"
}

# _ddefaults PATH...: print the label that SELinux's policy has for a file at each.
_ddefaults() {
	_dn=$#
	for _dp; do case $_dp in /*) set -- "$@" "$_dp" ;; *) set -- "$@" "${PWD%/}/${_dp#./}" ;; esac; done
	shift $_dn
	PATH=$PATH:/usr/sbin:/sbin matchpathcon -n -m file "$@" 2>/dev/null
}

# _dlabel FILE...: give each the next label on the input. The policy has none for
# some paths, and some file systems keep none.
_dlabel() {
	while read -r _da; do
		case $_da in *:*) _db=$(chcon "$_da" "$1" 2>&1) || case $_db in *'not supported'*) ;; *) echo "$_db"; return 1 ;; esac ;; esac
		shift
	done
}

# _dinherit PATH NEW: give NEW what the file at PATH has, or what a new one should.
_dinherit() {
	if [ -f "$1" ] && [ ! -L "$1" ]; then _dkeep "$1" "$2"
	elif _dselinux; then _ddefaults "$1" | _dlabel "$2"
	fi
}

# _danew PATH SOURCE NEW: give NEW the ACL and extended attributes of SOURCE, and the
# label of a new file at PATH.
_danew() {
	if [ -f "$2" ]; then
		_dcopyattrs --no-preserve=ownership,context,mode "$2" "$3"
		command -v getfacl >/dev/null && { getfacl -s "$2" | setfacl -M - "$3"; } 2>/dev/null
	fi
	! _dselinux || _ddefaults "$1" | _dlabel "$3"
}

# _dstage FOLDER: enter a staging folder. Its files must get the group that they would
# in its parent, but "mkdir -m" may have cleared the bit that passes that on.
_dstage() { cd -P "$1" && { [ ! -g .. ] || [ -g . ] || { chmod g+s . && [ -g . ]; }; }; }

# _dfill SOURCE...: copy each into the empty file of its name, in a staging folder. Only
# GNU's cp is known to leave that file's mode as it is.
_dfill() { _dgnucp && cp -L "$@" .; }

# _dfillanew SOURCE...: as _dfill, with their times and extended attributes. It fails
# if one has an ACL, which takes _danew.
_dfillanew() {
	! command -v getfacl >/dev/null || [ -z "$(getfacl -sp "$@" 2>&1)" ] || return
	_dfill --preserve=all --no-preserve=ownership,context,mode,links "$@"
}

# _danewall TIMES ./NAME...: check that these are the files' times of modification, and
# give each the label of a new file in the parent.
_danewall() {
	_da=$1
	shift
	[ "$(stat -c %.9Y "$@")" = "$_da" ] || return
	! _dselinux || (cd -P .. && _ddefaults "$@") | _dlabel "$@"
}

# _dinheritall ./NAME...: as _dinherit, in a staging folder, from its parent.
_dinheritall() {
	_dn=0 _dfiles= _dnews=
	for _dp; do
		_dn=$((_dn + 1))
		if [ -L ".$_dp" ]; then :
		elif [ -d ".$_dp" ]; then return 1
		elif [ -f ".$_dp" ]; then _dfiles="$_dfiles \".\${$_dn}\""; continue
		fi
		_dnews="$_dnews \"\${$_dn}\""
	done
	[ -z "$_dnews" ] || ! _dselinux || eval "(cd -P .. && _ddefaults $_dnews) | _dlabel $_dnews" || return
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
	set -- "$1" ".$2.$(date +%Y-%m-%d@%H:%M:%S)~"
	(umask 077; _dnew "$1$2") || return
	cat "$1" >>"$1$2" && _dkeep "$1" "$1$2" && touch -r "$1" "$1$2" && _dsay backup "$2" && return
	rm -f "$1$2"
	return 1
}
