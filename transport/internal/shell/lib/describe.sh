# Descriptions are records, each ended by $_dS. Their first letters are:
#   a  ACCESS PATH    s  stat's fields    e  PATH, then an error
#   l  PATH, then a link's text, then its final path    c  a checksum tool's lines
#   L  several links' paths, texts and final paths, each ended by NUL; then "whole", if they are

# Only GNU's stat gives %X a fraction, but %x has one in all.
_dstat() { stat $_dfollow -c "s%f|%u|%g|%s|%d|%i|%h|%b|%o|%X %x|%Y %y|%Z %z|$_dcontext|%U:%G:%n$_dS" -- "$@"; }

# _dstats PATH...: status 1 is a missing path, or a stat that turns out to be BSD's.
_dstats() {
	_dstat "$@"
	case $?$_dknown in
	0*) _dknown=y ;;
	1y) ;;
	1)
		stat -c %i / >/dev/null && { _dknown=y; return; }
		stat -f %i / >/dev/null || { _dbroken=1; return; }
		_dstat() { stat $_dfollow -f "s%Xp|%u|%g|%z|%d|%i|%l|%b|%k|%a %Fa|%m %Fm|%c %Fc||%Su:%Sg:%N$_dS" -- "$@"; }
		_dknown=y
		_dstats "$@"
		;;
	*) _dbroken=1 ;;
	esac
}

_drecord() { printf "%s$_dS\n" "$@"; }

# _dabsent PATH: is a path that can't be seen surely not there?
_dabsent() {
	while [ "$1" != "${1%/*}" ] && [ ! -e "$1" ]; do set -- "${1%/*}"; done
	[ -x "$1/" ] || { [ -e "$1" ] && [ ! -d "$1" ]; }
}

# _dresolve LINK: only GNU's readlink is right about one that leads nowhere.
_dresolve() {
	[ -e "$1" ] && { readlink -f "$1"; return; }
	for _db in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16; do
		_dc=$(readlink "$1") || break
		case $_dc in /*) set -- "$_dc" ;; *) set -- "${1%/*}/$_dc" ;; esac
	done
	_dc=$(cd -P "${1%/*}/" && pwd) || _dc=${1%/*}
	printf '%s\n' "${_dc%/}/${1##*/}"
}

# _dfinal LINK...: GNU's readlink never ends on a link that leads below itself, as b to b/a.
_dfinal() { (ulimit -t 1; exec readlink -m "$@"); }

# _dlinks LINK...: GNU's readlink takes them all at once.
_dlinks() {
	if [ $# -gt 1 ]; then
		printf L; printf '%s\0' "$@"
		readlink -z "$@" && _dfinal -z "$@" && { _drecord whole; return; }
		_drecord ''
	fi
	for _dp; do
		_drecord "l$_dp"; readlink "$_dp"
		_drecord ''; _dfinal "$_dp" || _dresolve "$_dp"
		_drecord ''
	done
}

# _ddescribe FOLLOW HASHER PATH...: HASHER is a command such as "_dhash sha1", or empty.
_ddescribe() {
	_dfollow=$1 _dhasher=$2 _dn=0 _dfiles= _dlinked= _dany= _dbroken= _dcontext=
	shift 2
	[ -e /sys/fs/selinux/enforce ] && _dcontext=%C
	for _dp; do
		_dn=$((_dn + 1)) _da=0
		if [ -L "$_dp" ]; then
			[ -z "$_dfollow" ] || [ -e "$_dp" ] || (_dfollow=; _dstats "$_dp")
			_dlinked="$_dlinked \"\${$_dn}\""
		elif [ ! -e "$_dp" ]; then
			_dabsent "$_dp" || { _drecord "e$_dp"; stat "$_dp" 2>&1; _drecord ''; }
			continue
		fi
		if [ "$_dhasher" ] && [ -f "$_dp" ] && [ -r "$_dp" ] && { [ "$_dfollow" ] || [ ! -L "$_dp" ]; }; then
			_dfiles="$_dfiles \"\${$_dn}\""
		fi
		[ -r "$_dp" ] && _da=4
		[ -w "$_dp" ] && _da=$((_da + 2))
		[ -x "$_dp" ] && _da=$((_da + 1))
		_drecord "a$_da$_dp"
		_dany=1
	done
	[ -z "$_dlinked" ] || eval "_dlinks $_dlinked"
	[ -z "$_dany" ] || _dstats "$@"
	[ -z "$_dfiles" ] || { printf c; eval "$_dhasher $_dfiles"; _drecord ''; }
	[ -z "$_dbroken" ] || { _drecord e/ 'stat failed on the target, or it has none that drover can use'; return 1; }
}
