package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
)

// TestMachineCases runs each playbook of testdata/machine-cases on a freshly booted
// machine, as tools/run-machine-cases does. They assert their own results.
func TestMachineCases(t *testing.T) {
	t.Parallel()
	playbooks, _ := filepath.Glob(testenv.Path(t, "testdata/machine-cases/*/site.yml"))
	if len(playbooks) == 0 {
		t.Error("testdata/machine-cases has no cases")
	}
	for _, playbook := range playbooks {
		dir := filepath.Dir(playbook)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			var machines testenv.Machines
			if _, err := os.Stat(filepath.Join(dir, "packages")); err == nil {
				machines.Packages = filepath.Join(dir, "packages")
			}
			args := append([]string{}, environment(t)...)
			args = append(args, "timeout", "300", "drover", "run", "-i", testenv.Inventory, playbook)
			if output, err := machines.Command(t, args...).CombinedOutput(); err != nil {
				t.Fatalf("%v:\n%s", err, output)
			}
		})
	}
}
