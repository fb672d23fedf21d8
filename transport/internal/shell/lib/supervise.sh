# The program that runs a job: FOLDER SECONDS PROGRAM...
_dfolder=$1 _dseconds=$2
shift 2
# A shell makes what it starts with & ignore INT and QUIT, and cannot undo that itself.
# The second shell is there since env would take a name with = for a variable.
if /usr/bin/env --default-signal=INT,QUIT /bin/sh -c :; then
	set -- /usr/bin/env --default-signal=INT,QUIT /bin/sh -c 'exec "$@"' drover-job "$@"
fi
_dstore() { trap '' HUP TERM; exec cat >"$_dfolder/$1"; }
_dstatus() { echo "$1" "$(date +%s)" >"$_dfolder/status"; }
trap : HUP TERM
trap '[ "$_dtimer" ] && kill -KILL $_dtimer; exit' USR2
# The timer comes first, so that the job can't end before it is known.
[ "$_dseconds" = 0 ] || { (trap '' HUP TERM; exec sleep "$_dseconds") & _dtimer=$!; }
{
	trap : HUP TERM
	{
		trap : HUP TERM
		{
			trap : HUP TERM
			# A status above 128 is a signal's if this shell remarks on it.
			{ cat "$_dfolder/stdin" 2>/dev/null 3>&- 4>&- | (exec "$@" >&3 2>&4 3>&- 4>&-); _da=$?; } 2>"$_dfolder/signal"
			[ "$_da" -gt 128 ] && [ -s "$_dfolder/signal" ] && _da=$((128 - _da))
			_dstatus "$_da"
			kill -USR2 $$
		} 4>&1 | _dstore stderr 3>&-
	} 3>&1 | _dstore stdout
	true >"$_dfolder/drained"
} &
while wait $_dtimer; [ $? -gt 128 ]; do :; done
[ "$_dtimer" ] || exit
trap '' USR2
_dkill $$
true >"$_dfolder/drained"
[ -s "$_dfolder/status" ] || _dstatus timeout
