package main

import (
	"regexp"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
)

// TestSystem runs a playbook that checks itself on a booted machine, with diffs shown.
func TestSystem(t *testing.T) {
	t.Parallel()
	args := append([]string{}, environment(t)...)
	args = append(args, "timeout", "300", "drover", "run", "--diff", "-i", testenv.Inventory, testenv.Path(t, "cmd/drover/testdata/system/site.yml"))
	if output, err := (testenv.Machines{}).Command(t, args...).CombinedOutput(); err != nil || !changedCount.Match(output) {
		t.Fatalf("%v:\n%s", err, output)
	} else if secret := regexp.MustCompile(`\$6\$salt|open sesame`).Find(output); secret != nil {
		t.Errorf("the output shows %s:\n%s", secret, output)
	}
}
