# A hint opens only regular files that hold something. That leaves out pipes, devices and
# what is in /proc. The files of /sys claim a size, so they are known by their paths.

# _dhashsmall ALGORITHM FILE...: as _dhash, for those of a mebibyte at most.
_dhashsmall() {
	_da=$1
	shift
	find -L "$@" -prune -size +0 -size -2049 ! -path '/sys/*' -exec "${_da}sum" {} +
}

# _dreadplain PATH LIMIT
_dreadplain() {
	[ "$1" = "${1#/sys/}" ] && { [ -f "$1" ] && [ -s "$1" ] || [ ! -e "$1" ]; } && _dread "$@"
}
