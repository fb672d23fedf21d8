package files

import (
	"slices"

	"github.com/drover-run/drover/plugins/internal/foresee"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A Program changes paths in a way that no other operation does, and can show a plan
// how. Only [Apply] performs one.
type Program struct {
	abi.Exec
	Paths []string
	Does  Effect // nil if later looks are right without one
}

// An Effect returns the operation that does to path what a program does, or the error
// with which that would fail.
type Effect func(h *sdk.Host, path string) (abi.Op, error)

// Command returns the program that runs words, with path as its last.
func Command(path string, effect Effect, words ...string) *Program {
	argv := slices.Concat(words, []string{Operand(path)})
	return &Program{abi.Exec{Argv: argv, Intent: sdk.Quote(argv...)}, []string{path}, effect}
}

// Utility is [Command] for one of the system's basic programs.
func Utility(path string, effect Effect, words ...string) *Program {
	p := Command(path, effect, words...)
	p.Utility = true
	return p
}

// Scripted returns the program that runs a script, which a plan shows as words and path.
func Scripted(script *abi.Exec, path string, effect Effect, words ...string) *Program {
	p := Command(path, effect, words...)
	script.Intent = p.Intent
	p.Exec = *script
	return p
}

// marked is the effect of setting flags or a label, which a plan does not keep. It makes
// the path a planned one, so that a later survey of it is doubted.
func marked(_ *sdk.Host, path string) (abi.Op, error) { return &abi.Change{Path: path}, nil }

// Foresee is for an action that probes with a. Flags and labels depend on no program of
// a plan's but those that name their paths, so it vouches for the survey.
func (a *Attrs) Foresee(h *sdk.Host) error {
	if !a.surveysPaths() {
		return nil
	}
	_, err := foresee.Recall(h, "attributes/")
	return err
}

// perform is [sdk.Host.Apply] for operations that may be programs. In a plan, each
// program ends a batch and is followed by its effects.
func perform(h *sdk.Host, ops []abi.Op) error {
	batch := make([]abi.Op, 0, len(ops))
	for _, op := range ops {
		p, isProgram := op.(*Program)
		if isProgram {
			op = &p.Exec
		}
		if batch = append(batch, op); !h.Plan || h.Check || !isProgram || p.Does == nil {
			continue
		}
		if err := Do(h, batch...); err != nil {
			return err
		}
		effects := make([]abi.Op, len(p.Paths))
		for i, path := range p.Paths {
			var err error
			if effects[i], err = p.Does(h, path); err != nil {
				return err
			}
		}
		if err := foresee.Tell(h, abi.Foresee{}, effects...); err != nil {
			return err
		}
		batch = batch[:0]
	}
	return firstFailure(batch, h.Apply(nil, batch...))
}

// Owners returns the attributes that give a path e's owner and group, by number. In a plan
// those may not be known yet, and then the task is known only at apply.
func Owners(h *sdk.Host, e abi.Entry) (abi.Attrs, error) {
	if e.UID < 0 || e.GID < 0 {
		return abi.Attrs{Owner: e.Owner, Group: e.Group}, foresee.Unsure(h, "the id that the owner of "+e.Path+" will get")
	}
	return abi.Attrs{Owner: sdk.Sprintf("%d", e.UID), Group: sdk.Sprintf("%d", e.GID)}, nil
}
