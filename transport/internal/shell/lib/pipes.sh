# Commands write to two named pipes, which only this shell's user can open.

# _dreader PIPE: one cat serves many requests, by opening the pipe anew each time
# that its last writer closes it. Between the two it prints the .m file. If the
# connection is lost, the command's output is discarded so that it can finish.
_dreader() {
	trap '' HUP INT QUIT TERM
	trap 'kill -KILL $!; exit' USR2
	set -- "$1" "$_dbase.m"
	for _dp in 1 2 3 4 5 6; do set -- "$@" "$@"; done
	while cat "$@" & wait $!; do :; done
	kill -USR1 $$
	cat "$1" >/dev/null &
	wait $!
}

# _dlisten PIPE: start a reader. With SELinux its input is a pipe that it never reads.
# What ends unawaited is not left a child, whose signal would fail ash's opening of PIPE.
_dlisten() {
	if _dselinux; then
		_drunner=_drelayed
		{ _dp=$(: | { exec >&9 9>&-; _dreader "$1"; } & echo $!); } 9>&1
	else
		_drunner=_drequest
		_dreader "$1" &
		_dp=$!
	fi
	_dreaders="$_dreaders $_dp"
}

# _drelayed: SELinux may forbid a confined program a named pipe, and then silently
# discards its output. So it gets the readers' nameless ones, and a cat passes each on.
# The cats ignore signals before they are forked, since the command may kill its group at once.
_drelayed() {
	set -- $_dreaders
	{
		(trap '' HUP INT QUIT TERM; _drelay <"/proc/$1/fd/0" & _drelay <"/proc/$2/fd/0" >&4 &)
		_drequest >&7 4>&8 7>&- 8>&-
	} 7>"/proc/$1/fd/0" 8>"/proc/$2/fd/0"
}

_drelay() {
	exec 3<&- 4>&- 5<&- 6<&- 7>&- 8>&-
	exec cat
}

_dpipes() {
	if [ -z "$_dreaders" ]; then
		_dscratch && mkfifo -m 600 "$_dbase.o" "$_dbase.e" || return
		_dlisten "$_dbase.o" 4>&-
		_dlisten "$_dbase.e" >&4 4>&-
		_dsay @readers $_dreaders
		_dnew "$_dbase$_dsecret" && _dsignal=$_dbase$_dsecret
	fi
	[ -p "$_dbase.o" ] && [ -p "$_dbase.e" ]
}

# _dpiped: run the request with its output in the pipes. Holding their other ends
# as 5 and 6 spares commands a SIGPIPE while a reader is replaced.
_dpiped() {
	if _dpipes; then
		$_drunner 3<&0 </dev/null >"$_dbase.o" 4>"$_dbase.e" 5<"$_dbase.o" 6<"$_dbase.e"
	else
		_dsay @unpiped
		_drequest 3<&0 </dev/null
	fi
}
