package engine

import (
	"slices"
	"sync"

	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/load/vars"
	"github.com/drover-run/drover/runtime/internal/run/sched"
	"github.com/drover-run/drover/runtime/internal/run/task"
	"github.com/drover-run/drover/sdk/abi"
)

// runsOnce reports whether a task acts for its whole batch. As in Ansible, run_once
// has no say in that for a meta task.
func (c *cursor) runsOnce(e *task.Evaluator, f *frame, t *playbook.Task) bool {
	if !f.traits.Has(trait.Steers) {
		return e.Bool("run_once", f.keywords.RunOnce, false) || f.traits.Has(trait.RunsOnce)
	}
	// Out of lockstep, which host comes first is chance, so each has its say.
	action := metaAction(t)
	return c.play.lockstep() && (action == "clear_facts" && c.play.dialect.ClearsAllFacts ||
		slices.Contains([]string{"end_play", "end_batch", "refresh_inventory", "clear_host_errors"}, action))
}

// shareable is what the other hosts get of a task that ran once. In YAML, as in
// Ansible, what pause and add_host register is the first host's alone without run_once.
func (c *cursor) shareable(f *frame, out *task.Outcome) *task.Outcome {
	if e, _ := c.evaluator(f); !c.play.dialect.KeepsOnceToItself || e.Bool("run_once", f.keywords.RunOnce, false) {
		return out
	}
	bare := *out
	bare.Update = vars.Update{}
	return &bare
}

func (p *play) lockstep() bool { return p.strategy.Plugin.Declaration().Lockstep }

// performer returns the host of the batch that ran a run-once task before the run was
// resumed, or "". That host should replay it, and is the one whose handlers it notifies.
func (c *cursor) performer(f *frame, t *playbook.Task) string {
	name := c.track.Performer(c.site(f, t, nil, true))
	if name == "" || !slices.ContainsFunc(c.batch.cursors, func(other *cursor) bool { return other.host.Name == name }) {
		return ""
	}
	return name
}

// An inbox holds the results of run-once tasks that other hosts ran. A host takes
// each only on reaching its step, so that a slow host's earlier tasks don't see it.
type inbox struct {
	mu      sync.Mutex
	results []delivery // in play order
	closed  bool
}

// A delivery is the outcome of a run-once task, at its step.
type delivery struct {
	step sched.Step
	out  *task.Outcome
}

// broadcast gives every other host of the batch the outcome of a run-once task.
func (c *cursor) broadcast(step sched.Step, out *task.Outcome) {
	for _, other := range c.party.cursors {
		if other != c {
			other.shared.put(other.host, delivery{step, out})
		}
	}
}

func (in *inbox) put(h *host, r delivery) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.closed {
		h.Apply(r.out.Update)
		return
	}
	i := len(in.results)
	for i > 0 && in.results[i-1].step > r.step {
		i--
	}
	in.results = slices.Insert(in.results, i, r)
}

// take applies the results of all steps up to this one, whose own it returns.
func (in *inbox) take(h *host, step sched.Step) *task.Outcome {
	in.mu.Lock()
	defer in.mu.Unlock()
	for len(in.results) > 0 && in.results[0].step <= step {
		r := in.results[0]
		in.results = in.results[1:]
		if h.Apply(r.out.Update); r.step == step {
			return r.out
		}
	}
	return nil
}

func (in *inbox) close(h *host) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, r := range in.results {
		h.Apply(r.out.Update)
	}
	in.results, in.closed = nil, true
}

// follow makes another host's run of a task this one's, unseen and uncounted.
func (c *cursor) follow(f *frame, t *playbook.Task, out *task.Outcome) flow {
	if c.errand != nil {
		c.noteErrand(f, out)
	}
	if !out.Broken() {
		c.seat.Note(abi.Skipped, 0)
		if out.Status != event.Skipped {
			c.ran++
		}
		return onward
	}
	c.seat.Note(abi.Failed, 0)
	if c.errand == nil {
		c.batch.fate.makeFatal()
	}
	if c.play.lockstep() && c.play.dialect.RescuesOnlyPerformer && c.rescuers > 0 {
		c.followed = t
	}
	c.explainFailure(f, t, out)
	return c.fall()
}
