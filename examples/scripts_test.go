package examples_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
)

func TestScripts(t *testing.T) {
	t.Parallel()
	scripts, err := filepath.Glob("testdata/scripts/*.txtar")
	if len(scripts) == 0 {
		t.Fatal("there are no scripts:", err)
	}
	run(t, nil, scripts...)
}

// TestScriptTutorial makes a txtar script of the tutorial in docs/scripts.md. It may run
// no program but drover.
func TestScriptTutorial(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(testenv.Path(t, "docs/scripts.md"))
	if err != nil {
		t.Fatal(err)
	}
	var commands, files strings.Builder
	section := regexp.MustCompile(`(?s)\n## Tutorial\n.*?\n## `).FindString(string(page))
	for i, block := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(section, -1) {
		if block[1] != "console" {
			fmt.Fprintf(&commands, "cp ../%d %s\n", i, strings.Fields(block[2])[1])
			fmt.Fprintf(&files, "-- %d --\n%s", i, block[2])
			continue
		}
		for _, step := range strings.Split("\n"+strings.TrimSpace(block[2]), "\n$ ")[1:] {
			command, output, _ := strings.Cut(step, "\n")
			if !strings.HasPrefix(command, "drover ") || output == "" {
				t.Fatalf("%q is not drover's, or shows no output", command)
			}
			pattern := strings.NewReplacer("\n", ".*", "'", "''").Replace(regexp.QuoteMeta(output))
			fmt.Fprintf(&commands, "exec sh -c '%s 2>&1'\nstdout '(?s)%s'\n", command, pattern)
		}
	}
	if commands.Len() == 0 {
		t.Fatal("the page has no tutorial")
	}
	script := filepath.Join(t.TempDir(), "tutorial.txtar")
	if err := os.WriteFile(script, []byte("mkdir empty\nchmod 755 empty\ncd empty\n"+commands.String()+files.String()), 0o644); err != nil {
		t.Fatal(err)
	}
	run(t, nil, script)
}
