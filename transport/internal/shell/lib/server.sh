# Servers stay between commands, and run them at less cost. transport/server.go gives
# what is said to one. Each has two named pipes, $_dbase.KEY.i and $_dbase.KEY.o.
#
# A server is no child of this shell, and has its own session. So killing some other
# command spares it, and _dkill can take it for the root of the command that it runs.
_dservers= _dserving=
trap '_dendservers; _dquit' USR1 EXIT

# _dconnect KEY: in a subshell, write to a server as 8 and read from it as 9. Opening
# a pipe both ways first keeps that from blocking if the server has gone.
_dconnect() {
	for _dp in "$_dbase.$1.i" "$_dbase.$1.o"; do [ -p "$_dp" ] && [ -O "$_dp" ] || exit; done
	exec 7<>"$_dbase.$1.i" 8>"$_dbase.$1.i"
	exec 7<>"$_dbase.$1.o" 9<"$_dbase.$1.o"
	exec 7<&-
}

# _dgreet KEY: tell a server where output goes, and print its process's number if it is ready.
_dgreet() {
	_dconnect "$1"
	if [ "$_drunner" = _drelayed ]; then set -- /proc/$$/fd/1 /proc/$$/fd/4; else set -- "$_dbase.o" "$_dbase.e"; fi
	printf '%s\n' "$@" >&8 || exit
	while read -r _da _db <&9; do [ "$_da" = ready ] && echo "$_db" && exit; done
}

# _dendserver KEY: returns once it has gone.
_dendserver() {
	(_dconnect "$1"; echo >&8 && while read -r _da <&9; do :; done)
	rm -f "$_dbase.$1.i" "$_dbase.$1.o"
}

# A command that is still being served has been killed, or else it has just ended.
_dendservers() {
	trap '' USR1
	[ "$_dserving" ] && kill -STOP "$_dserving" && _dkill "$_dserving" && kill -KILL "$_dserving"
	for _dkey in $_dservers; do _dendserver "$_dkey"; done
}

# _dstartserver KEY: start _dserver, in place of an earlier one of that key, or else
# of the oldest of four.
_dstartserver() {
	case "$_dservers " in
	*" $1 "*) _dendserver "$1" ;;
	*)
		set -- "$1" $_dservers
		[ $# -le 4 ] || { _dendserver "$2"; _dservers=${_dservers#" $2"}; }
		_dservers="$_dservers $1"
		;;
	esac
	mkfifo -m 600 "$_dbase.$1.i" "$_dbase.$1.o" || return
	(
		exec 7<>"$_dbase.$1.i" 8<>"$_dbase.$1.o"
		{ exec <&7 >&8 4>/dev/null 7<&- 8<&-; _dserver; } &
	)
}

# _dask KEY: have a server run the command whose input _dinput prints, and set $_da
# to its status. If this fails, nothing has been run.
_dask() {
	[ -p "$_dbase.o" ] && [ -p "$_dbase.e" ] || return
	_dserving=$(_dgreet "$1")
	[ "$_dserving" ] || { _dstartserver "$1" && _dserving=$(_dgreet "$1"); }
	[ "$_dserving" ] || return
	_da=$(_dconnect "$1"; _dinput >&8 && read -r _da <&9 && echo "$_da")
	[ "$_da" ] || {
		# If it was the subshell that died, the server may hold half of an input.
		kill -KILL "$_dserving"
		echo 'the process that started this command was killed, so its status is unknown' >&4
		_da=255
	}
	_dserving=
}
