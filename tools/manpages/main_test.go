package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWrite(t *testing.T) {
	dir := t.TempDir()
	if err := write(dir); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"man/drover.1":               "drover-run(1)",
		"man/drover-run.1":           "--junit",
		"man/drover-init.1":          "EXAMPLE",
		"man/drover-vault-encrypt.1": "Encrypt files",
		"completions/drover.bash":    "__start_drover",
		"completions/_drover":        "#compdef drover",
		"completions/drover.fish":    "complete -c drover",

		"man/drover-cluster.1":            "drover-cluster-launch(1)",
		"man/drover-cluster-worker.1":     "--capacity\\fP=0",
		"completions/drover-cluster.bash": "__start_drover-cluster",
		"completions/_drover-cluster":     "#compdef drover-cluster",
		"completions/drover-cluster.fish": "complete -c drover-cluster",
	} {
		if text, err := os.ReadFile(filepath.Join(dir, name)); !strings.Contains(string(text), want) {
			t.Errorf("%s lacks %q: %v", name, want, err)
		}
	}
}
