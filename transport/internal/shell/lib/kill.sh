# _dprocesses: print PID:PARENT:SESSION:START for each process.
_dprocesses() {
	[ -r /proc/self/stat ] || {
		ps -A -o pid= -o ppid= -o pgid= | while read -r _da _db _dc; do echo "$_da:$_db:$_dc:0"; done
		return
	}
	for _dp in /proc/[0-9]*/stat; do
		read -r _da <"$_dp" || continue
		set -- ${_da##*) }
		echo "${_da%% *}:$2:$4:${20}"
	done
}

_dfields() { IFS=: ; set -- $1; unset IFS; _dpid=$1 _dparent=$2 _dsession=$3 _dstart=$4; }

# _dkill ROOT SPARED...: kill what ROOT is running. That is its descendants, and
# the orphans in its session that began after its child: an earlier task's daemon
# lives. Each is stopped first, so that none can fork its way out.
_dkill() {
	_droot=$1 _dspared=" $* " _dfound=' ' _dfirst= _dmore=1
	while [ "$_dmore" ]; do
		_dmore=
		for _drow in $(_dprocesses); do
			_dfields "$_drow"
			case $_dspared$_dfound in *" $_dpid "*) continue ;; esac
			if [ "$_dparent" = "$_droot" ]; then
				[ "$_dfirst" ] && [ "$_dsince" -lt "$_dstart" ] || { [ "$_dsince" = "$_dstart" ] && [ "$_dfirst" -lt "$_dpid" ]; } || _dfirst=$_dpid _dsince=$_dstart
			else
				case $_dspared in *" $_dparent "*) continue ;; esac
				case $_dfound in *" $_dparent "* | *" $_dsession "*) ;; *) _dorphan || continue ;; esac
			fi
			_dfound="$_dfound$_dpid "
			kill -STOP "$_dpid" && _dmore=1
		done
	done
	[ "$_dfound" = ' ' ] || kill -KILL $_dfound
	return 0
}

_dorphan() {
	[ "$_dfirst" ] && [ "$_dsession" = "$_droot" ] || return
	[ "$_dstart" -gt "$_dsince" ] || { [ "$_dstart" = "$_dsince" ] && [ "$_dpid" -gt "$_dfirst" ]; }
}
