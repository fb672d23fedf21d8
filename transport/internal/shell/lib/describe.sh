# Descriptions are records, each ended by $_dS. Their first letters are:
#   a  ACCESS PATH    s  stat's fields    e  PATH, then an error
#   l  PATH, then a link's text, then its final path    c  a checksum tool's lines

_dstat() { stat $_dfollow -c "s%f %u %g %s %d %i %h %b %o %.9X %.9Y %.9Z %U:%G:%n$_dS" -- "$@"; }

# _dflavour: after a failure of stat, succeed if it has turned out to be BSD's.
_dflavour() {
	stat -c %i / >/dev/null && return 1
	stat -f %i / >/dev/null || { _dbroken=1; return 1; }
	_dstat() { stat $_dfollow -f "s%Xp %u %g %z %d %i %l %b %k %Fa %Fm %Fc %Su:%Sg:%N$_dS" -- "$@"; }
}

_dstats() { _dstat "$@" || { _dflavour && _dstat "$@"; }; }

_drecord() { printf "%s$_dS\n" "$@"; }

# _dabsent PATH: is a path that can't be seen surely not there?
_dabsent() {
	while [ "$1" != "${1%/*}" ] && [ ! -e "$1" ]; do set -- "${1%/*}"; done
	[ -x "$1/" ] || { [ -e "$1" ] && [ ! -d "$1" ]; }
}

# _ddescribe FOLLOW ALGORITHM PATH...
_ddescribe() {
	_dfollow=$1 _dalgorithm=$2 _dn=0 _dfiles= _dany= _dbroken=
	shift 2
	for _dp; do
		_dn=$((_dn + 1)) _da=0
		if [ -L "$_dp" ]; then
			[ -z "$_dfollow" ] || [ -e "$_dp" ] || (_dfollow=; _dstats "$_dp")
			_drecord "l$_dp"; readlink "$_dp"
			_drecord ''; readlink -m "$_dp" || readlink -f "$_dp"
			_drecord ''
		elif [ ! -e "$_dp" ]; then
			_dabsent "$_dp" || { _drecord "e$_dp"; stat "$_dp" 2>&1; _drecord ''; }
			continue
		fi
		if [ "$_dalgorithm" ] && [ -f "$_dp" ] && [ -r "$_dp" ] && { [ "$_dfollow" ] || [ ! -L "$_dp" ]; }; then
			_dfiles="$_dfiles \"\${$_dn}\""
		fi
		[ -r "$_dp" ] && _da=4
		[ -w "$_dp" ] && _da=$((_da + 2))
		[ -x "$_dp" ] && _da=$((_da + 1))
		_drecord "a$_da$_dp"
		_dany=1
	done
	[ -z "$_dany" ] || _dstats "$@"
	[ -z "$_dfiles" ] || { printf c; eval "_dhash $_dalgorithm $_dfiles"; _drecord ''; }
	[ -z "$_dbroken" ] || { _drecord e/ 'the target has no stat that drover can use'; return 1; }
}
