package testenv

import (
	"os"
	"testing"
)

// PowerShell returns the command line of a real pwsh that calls no one, and needs
// nothing of its caller's environment.
func PowerShell(t testing.TB) []string {
	t.Helper()
	pwsh := Tool(t, "pwsh", "micromamba install -c conda-forge powershell")
	return []string{
		"/usr/bin/env", "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off", "DOTNET_EnableDiagnostics=0",
		"DOTNET_TieredCompilation=0", // compiling hot code again would double what a short test costs
		"PATH=" + os.Getenv("PATH"), pwsh,
	}
}

// PowerShellFleet is [StartFleet] with PowerShell as the subsystem "powershell". Its
// inventory reaches the hosts through psrp.
func PowerShellFleet(t testing.TB, n int, config ...string) *Fleet {
	t.Helper()
	subsystem := "Subsystem powershell exec"
	for _, word := range PowerShell(t) {
		subsystem += " " + word
	}
	f := StartFleet(t, n, append(config, subsystem+" -sshs -NoLogo -NoProfile")...)
	inventory, err := os.ReadFile(f.Inventory)
	check(t, err)
	check(t, os.WriteFile(f.Inventory, append(inventory, "ansible_connection=psrp\nansible_psrp_protocol=ssh\n"...), 0o644))
	return f
}
