package hostfuncs

import (
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/sdk/abi"
)

// counterparts are the built-in actions that do on Windows what a POSIX one does.
var counterparts = map[string]string{
	"command": "win_command", "copy": "win_copy", "file": "win_file", "ping": "win_ping", "shell": "win_shell",
	"stat": "win_stat", "template": "win_template",
	"service": "win_service", "systemd": "win_service", "systemd_service": "win_service", "sysvinit": "win_service",
}

// CheckPlatform refuses an action that was not written for the kind of its target.
func CheckPlatform(action string, written abi.Platform, target Target) error {
	if written == abi.AnyPlatform || (written == abi.Windows) == target.Windows() {
		return nil
	}
	name := abi.ShortName(action)
	if written == abi.Windows {
		return problem.New("%s is for Windows hosts, and the connection %s leads to a POSIX shell", name, target.Connection()).
			Fix("for a Windows host, set ansible_connection to psrp or winrm")
	}
	refusal := problem.New("%s is for POSIX hosts, and the connection %s leads to PowerShell", name, target.Connection())
	if counterpart, ok := counterparts[name]; ok {
		return refusal.Fix("use %s", counterpart)
	}
	return refusal.Fix("use win_powershell, as drover has no win_%s", name)
}
