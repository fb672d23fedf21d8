# _dread PATH LIMIT
_dread() {
	if [ -d "$1" ]; then _dsay error Is a directory; false
	elif [ -p "$1" ]; then _dsay error Is a named pipe; false
	elif [ ! -r "$1" ]; then _dsay error $(cat "$1" 2>&1 >/dev/null); false
	elif [ "$2" = 0 ]; then cat "$1"
	else head -c $(($2 + 1)) "$1"
	fi
}

# _dvariable NAME: print a variable of the environment, or fail.
_dvariable() {
	[ "$1" != LC_ALL ] || { printf %s "${_dlocale#x}"; [ "$_dlocale" ]; return; }
	[ "$_dexports" ] || _dexports=$(export -p)
	case $_dexports in *" $1="*) eval "printf %s \"\$$1\"" ;; *) false ;; esac
}
