package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
)

// TestTOMLManual runs the examples of docs/toml.md, which check themselves.
func TestTOMLManual(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(testenv.Path(t, "docs/toml.md"))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	args := []string{"run"}
	examples := regexp.MustCompile("(?s)```(?:toml|yaml)\n# (\\S+)\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	if fences := strings.Count(string(page), "```"); fences != 2*len(examples) {
		t.Fatalf("only %d of %d examples name their file", len(examples), fences/2)
	}
	for _, example := range examples {
		write(t, filepath.Join(dir, example[1]), example[2])
		if strings.Contains(example[2], "[[play]]") {
			args = append(args, example[1])
		}
	}
	if output, err := drover(t, dir, args...).CombinedOutput(); err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	t.Parallel()
	listed := regexp.MustCompile(`(?s)Available Commands:\n(.*?)\n\n`)
	var visit func(path ...string)
	visit = func(path ...string) {
		help, err := drover(t, t.TempDir(), append(path, "--help")...).Output()
		if err != nil || !strings.Contains(string(help), "Examples:") {
			t.Errorf("drover %s --help has no example: %v", strings.Join(path, " "), err)
		}
		if commands := listed.FindSubmatch(help); commands != nil {
			for line := range strings.Lines(string(commands[1])) {
				if name := strings.Fields(line)[0]; name != "help" && name != "completion" { // cobra's own
					visit(append(path, name)...)
				}
			}
		}
	}
	visit()
}
