package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// million runs a million tasks through the program in soak, and compares what that
// holds in the last fifth of the run with what it held in the second.
func million(l *lab) error {
	const hosts, laps, rounds = 20, 25, 100 // of twenty tasks
	f, err := l.fleet(hosts)
	if err != nil {
		return err
	}
	program, path := filepath.Join(l.dir, "soak"), filepath.Join(l.dir, "samples.json")
	if _, err := l.output("go", "build", "-o", program, "./bench/soak"); err != nil {
		return err
	}
	soak := runner{name: "drover", command: []string{program, "-samples", path}}
	const name = "a million tasks, 20 hosts"
	if _, err := l.table(trial{row: name, by: soak.name, command: l.play(soak, "soak.yml", "-i", f.inventory, "-e", fmt.Sprintf("laps=%d rounds=%d", laps, rounds))}); err != nil {
		return err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var samples []map[string]float64
	if err := json.Unmarshal(text, &samples); err != nil || len(samples) != laps {
		return fmt.Errorf("soak gave %d samples for %d laps: %w", len(samples), laps, err)
	}
	// One byte kept for each task would pass the first margin, and 16 the second.
	for _, held := range []struct {
		field, what  string
		unit, margin float64
	}{
		{"Heap", "MB of live heap", 1e6, 0.5},
		{"Resident", "MB resident", 1e6, 8},
		{"Goroutines", "goroutines", 1, 0},
		{"Descriptors", "descriptors", 1, 0},
	} {
		var values []float64
		for _, s := range samples {
			values = append(values, s[held.field]/held.unit)
		}
		early, late := slices.Min(values[laps/5:2*laps/5]), slices.Min(values[4*laps/5:])
		l.judge(fmt.Sprintf("%s: grows by at most %g %s", name, held.margin, held.what), rounded(early)+" to "+rounded(late), late-early <= held.margin)
	}
	return nil
}
