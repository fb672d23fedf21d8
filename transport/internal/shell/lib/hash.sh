# _dhash ALGORITHM FILE...: print lines as sha1sum does.
_dhash() {
	_da=$1
	shift
	if command -v "${_da}sum" >/dev/null; then "${_da}sum" "$@"
	elif command -v "$_da" >/dev/null; then "$_da" -r "$@"
	else openssl dgst "-$_da" -r "$@"
	fi
}
