# A command runs as: (_denter DIR; export ...; _dcheck PROGRAM; exec $_dapart PROGRAM ...)

# Dropbear runs shells in its own process group. There each command gets a
# session, so that what it starts can be told from what others did.
_dapart=
kill -0 -$$ || _dapart=$(command -v setsid)

_denter() {
	exec 2>&4 3<&- 4>&- 5<&- 6<&-
	if [ "$_dlocale" ]; then LC_ALL=${_dlocale#x}; else unset LC_ALL; fi
	[ -z "$1" ] || cd -P "$1" 2>/dev/null || _drefuse directory "$1"
}

_dcheck() {
	case $1 in
	*/*) [ -f "$1" ] && [ -x "$1" ] || _drefuse program "$1" ;;
	*) command -v "$1" >/dev/null || _drefuse program '' ;;
	esac
}

_drefuse() {
	if [ ! -e "$2" ]; then _dsay "$1" No such file or directory
	elif [ "$1" = directory ] && [ ! -d "$2" ]; then _dsay "$1" Not a directory
	else _dsay "$1" Permission denied
	fi
	exit 126
}

# _dran STATUS: reply on both outputs. A status from 129 to 192 is a signal's if the shell
# remarked on it, which it does into $_dsignal.
_dran() {
	# The command may have installed another cp.
	_dcp=
	[ "$1" -gt 128 ] && [ "$1" -le 192 ] && [ -s "$_dsignal" ] && set -- $((128 - $1))
	_dsay >&4
	_dsay "$1" || exit
	[ "$1" = 0 ]
}
