package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
)

var changedCount = regexp.MustCompile(`changed=[1-9]`)

func TestExampleHello(t *testing.T) {
	t.Parallel()
	tmp := t.TempDir()
	for _, changes := range []bool{true, false} {
		cmd := drover(t, testenv.Path(t, "examples/hello"), "run", "site.toml")
		cmd.Env = append(cmd.Env, "TMPDIR="+tmp)
		output, err := cmd.CombinedOutput()
		if err != nil || changedCount.Match(output) != changes || !strings.Contains(string(output), "holds about.html and index.html") {
			t.Fatalf("want changes: %v; got %v:\n%s", changes, err, output)
		}
	}
}

func TestExampleRolling(t *testing.T) {
	t.Parallel()
	fleet, root := testenv.StartFleet(t, 3), t.TempDir()
	group := filepath.Join(t.TempDir(), "web.ini")
	write(t, group, "[web]\nh[1:3]\n")
	read := func(name string) []string {
		content, _ := os.ReadFile(filepath.Join(root, name)) // a missing one fails the comparison
		return slices.DeleteFunc(strings.Fields(string(content)), func(word string) bool { return word == "started" })
	}
	for _, run := range []struct {
		vars          string
		exit          int
		changes       bool
		canary, other string // the releases that have been started
	}{
		{"{}", 0, true, "[1.0.0]", "[1.0.0]"},
		{"{}", 0, false, "[1.0.0]", "[1.0.0]"},
		{"{version: 1.1.0}", 0, true, "[1.0.0 1.1.0]", "[1.0.0 1.1.0]"},
		{"{version: 2.0.0, settings: {workers: 0}, app_health_delay: 0}", 2, true, "[1.0.0 1.1.0 2.0.0 1.1.0]", "[1.0.0 1.1.0]"},
	} {
		output, err := drover(t, testenv.Path(t, "examples/rolling"), "run", "-i", fleet.Inventory, "-i", group, "site.toml", "-e", "root="+root, "-e", run.vars).CombinedOutput()
		if exitCode(err) != run.exit || changedCount.Match(output) != run.changes {
			t.Fatalf("%+v: %v:\n%s", run, err, output)
		}
		if before, _, restarted := strings.Cut(string(output), "Start the shop"); restarted && !strings.Contains(before, "Leave the pool") {
			t.Fatalf("%s: a server restarted while in the pool:\n%s", run.vars, output)
		}
		got := fmt.Sprint(read("h1/log/shop.log"), read("h2/log/shop.log"), read("h3/log/shop.log"), slices.Sorted(slices.Values(read("pool"))))
		if want := strings.Join([]string{run.canary, run.other, run.other, "[h1 h2 h3]"}, " "); got != want {
			t.Fatalf("%s: the logs and the pool are %s, want %s:\n%s", run.vars, got, want, output)
		}
	}
}
