# _dfresh: would a new sudo or su give what this shell has? The files that decide
# must be the same ones as at the first call, and older than it.
_dfresh() {
	_dnow= _dold=1
	for _dp in /etc/sudoers /etc/sudoers.d /etc/sudoers.d/* /usr/local/etc/sudoers /usr/local/etc/sudoers.d /etc/doas.conf /etc/doas.d/* /etc/passwd /etc/group /etc/environment /etc/default/locale /etc/login.defs /etc/pam.d /etc/security/limits.conf /etc/security/limits.d/* /etc/security/pam_env.conf /etc/profile /etc/profile.d/*; do
		[ -e "$_dp" ] || continue
		_dnow=$_dnow$_dp
		[ "$_dbase.m" -nt "$_dp" ] || _dold=
	done
	[ "${_dthen+x}" ] || { _dthen=$_dnow; _dscratch; return 0; }
	[ "$_dold" ] && [ "$_dnow" = "$_dthen" ]
}
