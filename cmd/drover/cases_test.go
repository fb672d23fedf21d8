package main

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
)

// TestCases runs the acceptance cases as tools/run-cases does. A case passes if it
// ends with the code in its file "exit", and has written "done" in its workdir.
func TestCases(t *testing.T) {
	t.Parallel()
	syscall.Umask(0o022)
	for _, suite := range []string{"cases", "native"} {
		dirs, _ := filepath.Glob(testenv.Path(t, "testdata/"+suite+"/*"))
		if len(dirs) == 0 {
			t.Errorf("testdata/%s has no cases", suite)
		}
		for _, dir := range dirs {
			t.Run(filepath.Base(dir), func(t *testing.T) {
				t.Parallel()
				runCase(t, dir)
			})
		}
	}
}

func runCase(t *testing.T, dir string) {
	read := func(name string) string {
		content, _ := os.ReadFile(filepath.Join(dir, name)) // each of these is optional
		return strings.TrimSpace(string(content))
	}
	playbook, inventory, work := "site.yml", "inventory.ini", t.TempDir()
	if read("site.toml") != "" {
		playbook = "site.toml"
	}
	if read(inventory) == "" {
		inventory = filepath.Join(t.TempDir(), inventory)
		write(t, inventory, "localhost ansible_connection=local\n")
	}
	args := append([]string{"run", "-i", inventory, playbook, "-e", "workdir=" + work}, strings.Fields(read("args"))...)
	output, err := drover(t, dir, args...).CombinedOutput()
	if got, want := strconv.Itoa(exitCode(err)), cmp.Or(read("exit"), "0"); got != want {
		t.Fatalf("exit code %s, want %s:\n%s", got, want, output)
	}
	if _, err := os.Stat(filepath.Join(work, "done")); err != nil {
		t.Fatalf("the case did not reach its end:\n%s", output)
	}
}
