package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/internal/testenv/winrmtest"
)

// These tests reach real pwsh: as a subsystem of real OpenSSH, or behind a WinRM server.

// runOn runs a playbook of the repository in dir, and returns the output of its success.
func runOn(t *testing.T, inventory, dir, playbook string, args ...string) string {
	t.Helper()
	output, err := drover(t, dir, append([]string{"run", "-i", inventory, testenv.Path(t, playbook)}, args...)...).CombinedOutput()
	if err != nil || !strings.Contains(string(output), "failed=0") {
		t.Fatalf("%s: %v:\n%s", playbook, err, output)
	}
	return string(output)
}

// TestWindowsActions runs a playbook that checks itself.
func TestWindowsActions(t *testing.T) {
	t.Parallel()
	for connection, inventory := range map[string]func(*testing.T) string{
		"psrp":  func(t *testing.T) string { return testenv.PowerShellFleet(t, 1).Inventory },
		"winrm": startWinRMHost,
	} {
		t.Run(connection, func(t *testing.T) {
			t.Parallel()
			if output := runOn(t, inventory(t), t.TempDir(), "testdata/windows/site.yml", "-vvvv"); strings.Contains(output, "pa55word") {
				t.Errorf("a sensitive parameter is in the output:\n%s", output)
			}
		})
	}
}

// startWinRMHost returns the path of its inventory.
func startWinRMHost(t *testing.T) string {
	server, path := winrmtest.Start(t, winrmtest.Options{HTTPS: true}), filepath.Join(t.TempDir(), "hosts.ini")
	write(t, path, fmt.Sprintf("h1 ansible_host=127.0.0.1 ansible_connection=winrm ansible_port=%d ansible_winrm_scheme=https ansible_winrm_ca_trust_path=%s "+
		"ansible_winrm_transport=basic ansible_user=%s ansible_password=%q\n", server.Port, server.CAFile, winrmtest.User, winrmtest.Password))
	return path
}

// TestExampleWindows has stand-ins for the service manager and CIM, which pwsh lacks on Linux.
func TestExampleWindows(t *testing.T) {
	t.Parallel()
	f, dir, root := testenv.PowerShellFleet(t, 1), t.TempDir(), t.TempDir()
	home, group := filepath.Join(f.Dir, "home"), filepath.Join(dir, "windows.ini")
	// PowerShell finds the module in the first of these, and a program in the folder that it starts in.
	for _, place := range []string{".local/share/powershell/Modules/StandIns", "."} {
		if err := os.CopyFS(filepath.Join(home, place), os.DirFS(testenv.Path(t, "cmd/drover/testdata/windows/StandIns"))); err != nil {
			t.Fatal(err)
		}
	}
	for option, value := range map[string]string{"status": "1", "start": "demand", "type": "share", "error": "normal"} {
		write(t, filepath.Join(home, "services/W32Time", option), value)
	}
	write(t, group, "[windows]\nh1\n")
	write(t, dir+"/drover.toml", "gathering = 'smart'\nfact_caching = 'jsonfile'\nfact_caching_connection = 'facts'\n")
	for i, run := range []struct {
		flag    string
		changes bool
		files   int
	}{{"--check", true, 0}, {"--diff", true, 5}, {"--diff", false, 5}} {
		output := runOn(t, f.Inventory, dir, "examples/windows/site.toml", "-i", group, "-e", "root="+root, run.flag)
		if files, _ := os.ReadDir(root); changedCount.MatchString(output) != run.changes || len(files) != run.files {
			t.Fatalf("%+v left %v:\n%s", run, files, output)
		}
		if strings.Contains(output, "Gathering Facts") != (i == 0) {
			t.Fatalf("only the first run should find no facts in the cache; run %d:\n%s", i+1, output)
		}
	}
	runOn(t, f.Inventory, t.TempDir(), "cmd/drover/testdata/windows/stand-ins.yml")
}
