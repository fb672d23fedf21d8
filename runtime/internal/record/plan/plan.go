// Package plan finds out what a run would change, and holds a later run to that.
//
// [Make] runs the playbooks in a world where each action meets a [draft.Draft] in place of
// its target. Whatever cannot be foretold leaves an [outside.Doubt] on the variables and
// paths that it touches, and a task that meets one is known only at apply.
//
// A [Plan] holds only what a reviewer may see. To apply one, [Plan.Confirm] makes it again and
// compares the two. The second gives the [Permits], which are exact and never leave the
// controller, and [Permits.Guard] is the world that holds the real run to them.
package plan

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/run/engine"
)

// A Plan is a Review, and what tells whether that still holds. It has no secret, and no
// hash of one.
type Plan struct {
	Review
	Request json.RawMessage // for whoever applies it; the package does not read it
	basis   basis
}

// A standing is what applying a plan must know of a step, beside what is shown.
type standing struct {
	Order string        `json:"order"` // steps sort by it
	Play  int           `json:"play_number"`
	Once  bool          `json:"once,omitzero"`
	Grade outside.Grade `json:"grade,omitzero"`
	Opens opening       `json:"opens,omitzero"`
}

// An opening is the tasks that a step stands for, which the plan could not list.
type opening uint8

const (
	opensInside    opening = 1 << iota // those of an include, or of a block that repeats
	opensRescue                        // those of a block's rescue
	opensRest                          // the rest of the play
	opensErrands                       // the handlers that the strategy runs
	opensStrangers                     // all, on hosts that join a play only at apply
)

// Make plans a run. Typed are the variables that no file holds. The exit code and the error are the engine's, and there is a plan unless
// there is an error.
func Make(ctx context.Context, p *project.Project, books []*playbook.Playbook, o engine.Options, typed []string) (*Plan, int, error) {
	w := newPlanner(p, books, o.World, nil)
	code, err := w.run(ctx, o)
	if err != nil {
		return nil, code, err
	}
	made := &Plan{Review: w.review()}
	made.ID, made.Made = strings.ToLower(rand.Text()[:16]), time.Now().UTC().Truncate(time.Second)
	made.basis = w.basis(made, typed)
	return made, code, nil
}

// Failed reports whether a host failed while the plan was made, so that it is not whole.
func (r *Review) Failed() bool {
	return slices.ContainsFunc(r.Steps, func(s Step) bool { return s.Kind == Failed })
}
