package facts

import "strings"

// Reserved reports whether a variable steers connections or become. No target
// or plugin may set one, so it is never a fact.
func Reserved(name string) bool {
	rest, ok := strings.CutPrefix(name, "ansible_")
	if !ok || strings.HasPrefix(rest, "ssh_host_key_") && rest != "ssh_host_key_checking" {
		return false
	}
	switch rest {
	case "connection", "host", "port", "user", "password", "timeout", "become", "host_key_checking",
		"pipelining", "rsync_path", "remote_tmp", "async_dir", "shell_type", "shell_executable", "interpreter_python_fallback":
		return true
	case "docker_gwbridge": // a network interface
		return false
	}
	family, _, compound := strings.Cut(rest, "_")
	switch family {
	case "ssh", "become", "sudo", "su", "doas", "runas", "docker", "podman", "winrm", "psrp", "paramiko", "scp", "sftp":
		return compound
	}
	return strings.HasPrefix(rest, "private_key") || strings.HasSuffix(rest, "_interpreter")
}
