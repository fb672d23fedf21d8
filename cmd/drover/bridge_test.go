package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/drover-run/drover/internal/testenv"
)

const installAnsible = "micromamba install -c conda-forge ansible"

// TestPythonScripts runs the scripts that need ansible-core and its collections.
func TestPythonScripts(t *testing.T) {
	t.Parallel()
	testenv.Tool(t, "ansible-galaxy", installAnsible)
	env := environment(t)
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/python",
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Setup: func(e *testscript.Env) error {
			e.Vars = append(e.Vars, env...)
			e.Setenv("HOME", filepath.Join(e.WorkDir, ".home"))
			return errors.Join(os.Chmod(e.WorkDir, 0o755), os.Mkdir(e.Getenv("HOME"), 0o755))
		},
	})
}

// TestBridgeAgreesWithAnsible has both run modules twice, over SSH and as another
// user, and compares what those returned.
func TestBridgeAgreesWithAnsible(t *testing.T) {
	t.Parallel()
	ansible := testenv.Tool(t, "ansible-playbook", installAnsible)
	testenv.Tool(t, "sudo", "apt-get install sudo")
	testenv.Tool(t, "patch", "apt-get install patch")
	environment(t) // so that the copy finds the plugins compiled
	if !testenv.Throwaway(t) {
		return
	}
	// Without that folder, Ansible's wrapper adds a warning of its own to the first result.
	if output, err := exec.Command("sh", "-c", "useradd -m app && sudo -u app mkdir -p ~app/.ansible/tmp").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	fleet, report := testenv.StartFleet(t, 1), filepath.Join(t.TempDir(), "report")
	args := []string{"site.yml", "-i", fleet.Inventory, "-e", "report=" + report}
	run := func(cmd *exec.Cmd) string {
		cmd.Dir, cmd.Env = "testdata/bridge", append(cmd.Environ(), "ANSIBLE_PIPELINING=1", "PYTHONDONTWRITEBYTECODE=1")
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", cmd.Path, err, output)
		}
		results, err := os.ReadFile(report)
		if err := errors.Join(err, os.Remove(report), os.RemoveAll("/home/app/work")); err != nil {
			t.Fatal(err)
		}
		return string(results)
	}
	want, got := run(exec.Command(ansible, args...)), run(drover(t, "", append([]string{"run"}, args...)...))
	if got != want || strings.Count(got, `"changed": true`) != 5 {
		t.Errorf("drover gave:\n%s\nAnsible gave:\n%s", got, want)
	}
	// The copy shows the folders of other tests' runs too.
	if left, _ := filepath.Glob("/tmp/drover-modules.*/ansible/legacy/note.py"); len(left) > 0 {
		t.Errorf("%s was left on the target", left)
	}
}

func TestWarmPythonOnAMachine(t *testing.T) {
	t.Parallel()
	testenv.Tool(t, "ansible-galaxy", installAnsible)
	playbook := testenv.Path(t, "cmd/drover/testdata/bridge-machine/site.yml")
	args := slices.Concat(environment(t), []string{"timeout", "300", "drover", "run", "-i", testenv.Inventory, playbook})
	if output, err := (testenv.Machines{}).Command(t, args...).CombinedOutput(); err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
}
