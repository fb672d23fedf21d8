package examples_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
)

// TestTutorial follows each language's section of docs/plugins.md, word for word.
func TestTutorial(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(testenv.Path(t, "docs/plugins.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"Go", "Rust", "C"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			needToolchain(t, strings.ToLower(name))
			script, want := steps(regexp.MustCompile(`(?s)\n## [^\n]* in ` + name + `\n.*?\n## `).FindString(string(page)))
			if len(want) == 0 {
				t.Fatal("the section shows no output")
			}
			cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
			cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), "DROVER_CACHE_DIR="+cacheDir(t), "DROVER_JOURNAL_KEY="+filepath.Join(t.TempDir(), "key"))
			output, err := cmd.CombinedOutput()
			if err != nil {
				t.Fatalf("%v:\n%s", err, output)
			}
			rest := string(output)
			for _, line := range want {
				var found bool
				if _, rest, found = strings.Cut(rest, line); !found {
					t.Fatalf("%q is missing, or out of order, in:\n%s", line, output)
				}
			}
		})
	}
}

// TestReadmeStrategy saves the README's strategy as the README says to.
func TestReadmeStrategy(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(testenv.Path(t, "README.md"))
	if err != nil {
		t.Fatal(err)
	}
	script := regexp.MustCompile("(?s)```python\n(.*?)```").FindSubmatch(page)
	if script == nil {
		t.Fatal("the README shows no script")
	}
	run(t, []string{"SCRIPT=" + string(script[1])}, "testdata/readme.txtar")
}

// steps returns a section's commands, and the lines that they print. A block that is
// not a console's is a file, and names it in a comment on its first line.
func steps(section string) (script string, output []string) {
	for _, block := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(section, -1) {
		if block[1] != "console" {
			script += fmt.Sprintf("cat >%s <<'END'\n%sEND\n", strings.Fields(block[2])[1], block[2])
			continue
		}
		for line := range strings.Lines(block[2]) {
			if command, ok := strings.CutPrefix(line, "$ "); ok {
				script += command
			} else {
				output = append(output, strings.TrimSpace(line))
			}
		}
	}
	return script, output
}
