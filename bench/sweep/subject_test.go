package sweep

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/runtime/cli"
)

func TestEverythingHasAnEntry(t *testing.T) {
	subjects, err := Subjects()
	if err != nil {
		t.Fatal(err)
	}
	entered := map[Kind]map[string]bool{Action: {}, Filter: {}, Lookup: {}, Command: {}, SDK: {}}
	for _, s := range subjects {
		name, _, _ := strings.Cut(s.Name, "/")
		entered[s.Kind][name] = true
	}
	for kind, names := range map[Kind][]string{
		Action: documented(t, Action), Filter: documented(t, Filter), Lookup: documented(t, Lookup), Command: commands(cli.Commands()),
	} {
		if len(names) == 0 {
			t.Errorf("drover lists no %s", kind)
		}
		for _, name := range names {
			if !entered[kind][name] {
				t.Errorf("the %s %s is not timed\n  fix: add it to bench/sweep/subjects/%ss.yml, or say there under \"skip\" why not", kind, name, kind)
			}
		}
	}
}

// documented returns the names that "drover doc" lists.
func documented(t *testing.T, kind Kind) []string {
	t.Chdir(t.TempDir())
	path := filepath.Join(t.TempDir(), "list")
	list, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	defer list.Close()
	stdout := os.Stdout
	os.Stdout = list
	status := cli.Main([]string{"drover", "doc", "--kind", string(kind)})
	os.Stdout = stdout
	text, err := os.ReadFile(path)
	if err != nil || status != 0 {
		t.Fatalf("drover doc --kind %s: status %d, %v", kind, status, err)
	}
	names := map[string]bool{}
	for line := range strings.Lines(string(text)) {
		name, _, _ := strings.Cut(line, " ")
		names[name] = true
	}
	return slices.Sorted(maps.Keys(names))
}

// commands returns the commands below parent that do something, without the program's name.
func commands(parent *cobra.Command) (names []string) {
	for _, c := range parent.Commands() {
		if c.IsAvailableCommand() && !c.HasSubCommands() {
			names = append(names, strings.TrimPrefix(c.CommandPath(), "drover "))
		}
		names = append(names, commands(c)...)
	}
	return names
}
