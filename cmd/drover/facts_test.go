package main

import (
	"testing"

	"github.com/drover-run/drover/internal/testenv"
)

// Recorded answers can't hold the facts of the hardware and the kernel, so Ansible is asked here.
func TestFactsAreAnsibles(t *testing.T) {
	t.Parallel()
	testenv.Tool(t, "ansible", "install ansible-core 2.20")
	args := append(environment(t), "timeout", "300", "drover", "run", "-i", testenv.Inventory, testenv.Path(t, "testdata/vm-cases/facts.yml"))
	if output, err := (testenv.Machines{}).Command(t, args...).CombinedOutput(); err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
}
