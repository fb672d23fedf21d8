package draft

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// This file is about the programs whose effects their action knows, and tells the draft.

// Program returns the change that a program with an intent is.
func Program(op *transport.Exec) (Change, error) {
	sum := sha256.New()
	if !op.Incidental { // which may hold what only the real run knows, such as a backup's name
		fmt.Fprintf(sum, "%q %q %q %q %q", op.Argv, op.Script, op.Shell, op.Dir, op.Env)
		if op.Stdin != nil {
			if err := copyOut(sum, op.Stdin); err != nil {
				return Change{}, err
			}
		}
	}
	return Change{What: Run, Path: op.Intent, Minor: op.Incidental, Terms: []Term{{op.Intent, "input", Any, fmt.Sprintf("%x", sum.Sum(nil))}}}, nil
}

func (d *Draft) run(op *transport.Exec) error {
	c, err := Program(op)
	if d.implied = false; err == nil {
		d.record(c)
	}
	if !c.Minor {
		d.layer.program = cmp.Or(d.layer.program, "a planned "+strings.Fields(op.Intent + " program")[0])
	}
	return err
}

func (d *Draft) unsure(why string) { d.doubt(outside.Doubt{Grade: outside.Unsettled, Why: why}) }

func (d *Draft) foresee(op *abi.Foresee) {
	d.implied = op.Implied
	d.unknown(op.Unknown...)
	if op.Unsure != "" {
		d.unsure(op.Unsure)
	}
	for _, pair := range op.Note {
		put(&d.layer.notes, fmt.Sprint(pair.Key), note{text: fmt.Sprint(pair.Value)})
	}
	for _, path := range op.Touches {
		d.layer.cloud(tidy(path), murk{outside.Doubt{Grade: outside.Unsettled, Why: "what a planned program does to " + path}, true})
	}
	if op.Recall != nil {
		d.seen.recalls = true
		notes := merged(d.layer, func(l *layer) map[string]note { return l.notes })
		for _, name := range slices.Sorted(maps.Keys(notes)) {
			if slices.ContainsFunc(op.Recall, func(start string) bool { return strings.HasPrefix(name, start) }) {
				op.Notes = append(op.Notes, abi.Pair{Key: name, Value: notes[name].text})
				d.doubt(notes[name].doubt)
			}
		}
	}
	if op.Below != nil {
		below := func(path string) bool {
			return slices.ContainsFunc(op.Below, func(dir string) bool { return within(tidy(dir), path) })
		}
		op.Planned = slices.DeleteFunc(slices.Compact(slices.Sorted(d.layer.paths)), func(path string) bool { return !below(path) })
	}
}
