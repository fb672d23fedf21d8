# _dfresh: would a new sudo or su give what this shell has?
_dfresh() {
	_dcurrent /etc/sudoers /etc/sudoers.d /etc/sudoers.d/* /usr/local/etc/sudoers /usr/local/etc/sudoers.d /etc/doas.conf /etc/doas.d/* /etc/passwd /etc/group /etc/environment /etc/default/locale /etc/login.defs /etc/pam.d /etc/security/limits.conf /etc/security/limits.d/* /etc/security/pam_env.conf /etc/profile /etc/profile.d/* "$HOME/.profile" "$HOME/.bash_profile" "$HOME/.bash_login" "$HOME/.zprofile"
}

# _dfreshlogin: would a new login? With nowhere to write, that cannot be told.
_dfreshlogin() {
	_dcurrent || [ -z "$_dbase" ]
}

# _dcurrent FILE...: these, and the files that a login shell reads before any command,
# must be the same ones as at the first call, and older than it.
_dcurrent() {
	_dnow= _dold=1
	for _dp in "$@" "$HOME/.bashrc" "$HOME/.zshenv" "$HOME/.cshrc" "$HOME/.tcshrc" "$HOME/.config/fish/config.fish" /etc/bash.bashrc /etc/bashrc; do
		[ -e "$_dp" ] || continue
		_dnow=$_dnow$_dp
		[ "$_dbase.m" -nt "$_dp" ] || _dold=
	done
	[ "${_dthen+x}" ] || { _dthen=$_dnow; _dscratch; return 0; }
	[ "$_dold" ] && [ "$_dnow" = "$_dthen" ]
}
