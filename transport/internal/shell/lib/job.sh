# A job's folder holds: note, started, pid, stdin, stdout, stderr, signal; then status,
# with the time of the end; and drained, once all output has been stored.

# _djob FOLDER NOTE
_djob() {
	(umask 077; mkdir -p "${1%/*}" && mkdir "$1") || return
	printf %s "$2" >"$1/note" && date +%s >"$1/started" && true >"$1/stdin"
}

_dboot() { read -r _dboot </proc/sys/kernel/random/boot_id || _dboot=; } 2>/dev/null

# _ddetach SUPERVISOR FOLDER SECONDS PROGRAM...
_ddetach() {
	_da=$1 _db=$2 _dc=
	shift
	command -v setsid >/dev/null && _dc=setsid || trap '' HUP
	$_dc /bin/sh -c "$_da" drover-job "$@" </dev/null >/dev/null 2>&1 &
	_dboot
	echo $! $_dboot >"$_db/pid"
}

_dalive() {
	read -r _da _db <"$1/pid" || return
	_dboot
	[ "$_db" = "$_dboot" ] && kill -0 "$_da"
}

# _dpoll FOLDER: print the folder and the note, and succeed if the job is over.
_dpoll() {
	read -r _dc <"$1/started" || { _dsay unknown; return 1; }
	_dsay started "$_dc"
	printf '%s\0' "$1"
	cat "$1/note"
	[ ! -s "$1/status" ] && _dalive "$1" && return 1
	read -r _dc <"$1/status" || { _dsay lost; return 0; }
	_dsay status $_dc
	# A daemon may hold the pipes for ever.
	for _dn in 1 2 3 4 5; do [ -e "$1/drained" ] || sleep 0.1 || sleep 1; done
	return 0
}
