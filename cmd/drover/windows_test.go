package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
)

// These tests reach real pwsh, as a subsystem of real OpenSSH, through psrp.

// runOn runs a playbook of the repository on a fleet, and returns the output of its success.
func runOn(t *testing.T, f *testenv.Fleet, dir, playbook string, args ...string) string {
	t.Helper()
	output, err := drover(t, dir, append([]string{"run", "-i", f.Inventory, testenv.Path(t, playbook)}, args...)...).CombinedOutput()
	if err != nil || !strings.Contains(string(output), "failed=0") {
		t.Fatalf("%s: %v:\n%s", playbook, err, output)
	}
	return string(output)
}

// TestWindowsActions runs a playbook that checks itself.
func TestWindowsActions(t *testing.T) {
	t.Parallel()
	output := runOn(t, testenv.PowerShellFleet(t, 1), t.TempDir(), "testdata/windows/site.yml", "-vvvv")
	if strings.Contains(output, "pa55word") {
		t.Errorf("a sensitive parameter is in the output:\n%s", output)
	}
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
		output := runOn(t, f, dir, "examples/windows/site.toml", "-i", group, "-e", "root="+root, run.flag)
		if files, _ := os.ReadDir(root); changedCount.MatchString(output) != run.changes || len(files) != run.files {
			t.Fatalf("%+v left %v:\n%s", run, files, output)
		}
		if strings.Contains(output, "Gathering Facts") != (i == 0) {
			t.Fatalf("only the first run should find no facts in the cache; run %d:\n%s", i+1, output)
		}
	}
	runOn(t, f, t.TempDir(), "cmd/drover/testdata/windows/stand-ins.yml")
}
