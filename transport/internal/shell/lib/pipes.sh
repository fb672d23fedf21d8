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

_dpipes() {
	if [ -z "$_dreaders" ]; then
		_dscratch && mkfifo -m 600 "$_dbase.o" "$_dbase.e" || return
		_dreader "$_dbase.o" 4>&- &
		_dreaders=$!
		_dreader "$_dbase.e" >&4 4>&- &
		_dreaders="$_dreaders $!"
		_dsay @readers $_dreaders
		_dnew "$_dbase$_dsecret" && _dsignal=$_dbase$_dsecret
	fi
	[ -p "$_dbase.o" ] && [ -p "$_dbase.e" ]
}

# _dpiped: run the request with its output in the pipes. Holding their other ends
# as 5 and 6 spares commands a SIGPIPE while a reader is replaced.
_dpiped() {
	if _dpipes; then
		_drequest 3<&0 </dev/null >"$_dbase.o" 4>"$_dbase.e" 5<"$_dbase.o" 6<"$_dbase.e"
	else
		_dsay @unpiped
		_drequest 3<&0 </dev/null
	fi
}
