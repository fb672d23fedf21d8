package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
)

func TestALongRunDoesNotGrow(t *testing.T) {
	const hosts, laps, rounds, tasksInRound = 2, 12, 20, 20
	fleet, dir := testenv.StartFleet(t, hosts), t.TempDir()
	output, err := os.Create(filepath.Join(dir, "output"))
	if err != nil {
		t.Fatal(err)
	}
	defer output.Close()
	t.Setenv("XDG_STATE_HOME", dir)
	t.Setenv("DROVER_JOURNAL_KEY", t.TempDir()+"/key")
	t.Setenv("DROVER_READ_AHEAD", "0") // its hints grow for longer than this runs; the benchmark's run has them
	stdout := os.Stdout
	os.Stdout = output
	samples, err := watch([]string{testenv.Path(t, "bench/workloads/soak.yml"), "-i", fleet.Inventory, "-e", fmt.Sprintf("laps=%d rounds=%d", laps, rounds)})
	os.Stdout = stdout
	if err != nil || len(samples) != laps {
		text, _ := os.ReadFile(output.Name())
		t.Fatalf("%d samples, %v:\n%s", len(samples), err, text[max(0, len(text)-2000):])
	}

	// The least of a few samples leaves out whatever was only passing.
	const window = 4
	growth := func(of func(sample) int) int {
		var values []int
		for _, s := range samples {
			values = append(values, of(s))
		}
		return slices.Min(values[laps-window:]) - slices.Min(values[window:2*window])
	}
	const tasks = window * rounds * tasksInRound * hosts // between the two
	if heap := growth(func(s sample) int { return s.Heap }); heap > 16*tasks {
		t.Errorf("the heap grew by %d bytes in %d tasks: %v", heap, tasks, samples)
	}
	if growth(func(s sample) int { return s.Goroutines }) > 0 || growth(func(s sample) int { return s.Descriptors }) > 0 {
		t.Errorf("goroutines or descriptors grew: %v", samples)
	}
}
