package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
)

// TestReach runs testdata/reach.yml, which checks itself, on real SSH hosts.
func TestReach(t *testing.T) {
	t.Parallel()
	f := testenv.StartFleet(t, 1)
	playbook := testenv.Path(t, "cmd/drover/testdata/reach.yml")
	output, err := drover(t, t.TempDir(), "run", "-i", f.Inventory, playbook, "-e", fmt.Sprint("closed_port=", testenv.ReservePort(t))).CombinedOutput()
	if _, missing := os.Stat(filepath.Join(f.Dir, "work/h1/done")); err != nil || missing != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
}

func TestManyHostsEditOneFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write(t, dir+"/hosts.ini", "h[1:100] ansible_connection=local\n")
	output, err := drover(t, dir, "adhoc", "all", "-i", "hosts.ini", "-f", "100", "-m", "lineinfile", "-a", "path="+dir+"/lines line={{inventory_hostname}} create=true").CombinedOutput()
	lines, _ := os.ReadFile(dir + "/lines")
	files, _ := os.ReadDir(dir)
	if err != nil || strings.Count(string(lines), "\n") != 100 || len(files) != 2 {
		t.Fatalf("%v; left %v, with %q:\n%s", err, files, lines, output)
	}
}
