package main

import (
	"slices"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
)

func TestBuiltModules(t *testing.T) {
	// Each of these would cost every run milliseconds, if core linked it.
	heavy := []string{"fmt", "reflect", "regexp", "encoding/json"}
	for _, name := range modules {
		s, err := survey(testenv.Path(t, "."), name)
		if err != nil {
			t.Fatal(err)
		}
		if !s.fresh {
			t.Errorf("plugins/built/%s is older than its sources: run make plugins", name)
		}
		for _, pkg := range heavy {
			if name == "core" && slices.Contains(s.packages, pkg) {
				t.Errorf("the core module links %s", pkg)
			}
		}
	}
}
