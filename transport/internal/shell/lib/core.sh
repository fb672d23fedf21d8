# What every shell is given first. All names begin with _d, and none is exported.
# Comments and indentation are dropped before sending, so no string spans lines.
#
# During a request, 3 is the controller's input and 4 the commands' stderr.
# $_dm is the request's marker, and $_dundo removes what an unfinished change left.
exec 4>&2 2>/dev/null
_dlocale=${LC_ALL+x}$LC_ALL _dundo= _dbase= _dreaders= _dcp= _dsignal=/dev/null
export LC_ALL=C
# Another user may be shut out of the login user's home.
[ -r . ] && [ -x . ] || cd "${HOME:-/}" || cd /

# _dsay WORDS: a note, or with a number alone the end of a reply.
_dsay() { printf '%s%s\n' "$_dm" "$*"; }

# _dend: reply with the last status, and return it.
_dend() {
	set -- $?
	[ "$1" = 0 ] || _dabandon
	_dsay "$1" && return "$1"
}

_dselinux() { [ -e /sys/fs/selinux/enforce ]; }

_dabandon() { eval "$_dundo"; _dundo=; }

# _dscratch: find a place for this shell's few small files. The first, .m, holds
# the text by which readers announce an end of file.
_dscratch() {
	[ "$_dbase" ] && return
	for _dbase in /dev/shm "$TMPDIR" /tmp /var/tmp "$HOME"; do
		[ -d "$_dbase" ] && [ -w "$_dbase" ] || continue
		_dbase=$_dbase/.drover-$_did
		_dnew "$_dbase.m" && printf '\036%s\n' "$_did" >>"$_dbase.m" && return
		rm -f "$_dbase.m"
	done
	_dbase=
	return 1
}

# _dnew PATH: create a file that must not exist.
_dnew() {
	set -C
	true >"$1"
	set -- $?
	set +C
	return "$1"
}

# If a daemon still holds a pipe, leave it a reader, or its next write would kill it.
_dquit() {
	trap '' USR1
	trap - EXIT
	_dabandon
	if [ "$_dreaders" ]; then
		[ "$_dclean" ] || for _dp in "$_dbase.o" "$_dbase.e"; do
			[ -p "$_dp" ] && { cat <&9 9<&- & } 8<>"$_dp" 9<"$_dp" 8>&- >/dev/null 3<&- 4>&- 5<&- 6<&-
		done
		kill -USR2 $_dreaders
	fi
	[ "$_dsignal" = /dev/null ] && _dsignal=
	[ -z "$_dbase" ] || exec rm -f "$_dbase.m" "$_dbase.s" "$_dbase.o" "$_dbase.e" ${_dsignal:+"$_dsignal"}
	exit
}

# A command's "kill 0" must not end the shell. Unlike ignored signals, handled
# ones are not passed on to commands.
trap : HUP INT QUIT TERM PIPE
trap _dquit USR1 EXIT
# Which machine this is. Containers of one image share a machine-id, but not the
# folder in which their root's changes are kept.
_dx= _dy=
read -r _dx </etc/machine-id
read -r _dy </proc/mounts
case $_dy in *upperdir=*) _dy=${_dy#*upperdir=} ;; *) _dy= ;; esac
_dsay @begin $$ "=$_dx ${_dy%%,*}"
_dsay >&4
