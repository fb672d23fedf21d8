package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/prompt"
	"github.com/drover-run/drover/runtime/internal/run/sched"
	"github.com/drover-run/drover/runtime/internal/run/task"
	"github.com/drover-run/drover/sdk/abi"
)

// A rollout is a batch as its strategy sees it: a [hostfuncs.Scheduler].
type rollout struct {
	*sched.Batch
	batch   *batch
	ctx     context.Context
	gates   bool // the strategy holds hosts back, so it is news when they go on
	errands atomic.Int64
}

func (r *rollout) start(s Strategy, check bool) (sched.Strategy, error) {
	b, p := r.batch, r.batch.play
	roster := hostfuncs.Roster{
		Hosts: names(p.able[b.earlier:p.begun]), Forks: p.forks, Options: s.Options, Check: check,
		Batch: b.number, Batches: p.rounds, Earlier: b.earlier, Later: len(p.able) - p.begun, Resumed: p.memory.Resumed,
	}
	return s.Plugin.Start(r.ctx, roster, r)
}

// place turns the strategy's index of a host into its place among the play's able hosts.
func (r *rollout) place(index int) int {
	switch size, earlier := len(r.batch.cursors), r.batch.earlier; {
	case index < size:
		return earlier + index
	case index < size+earlier:
		return index - size
	}
	return index
}

func (r *rollout) host(index int) *host { return r.batch.play.able[r.place(index)] }

func (r *rollout) names(indexes []int) []string {
	list := make([]string, len(indexes))
	for i, index := range indexes {
		list[i] = r.host(index).Name
	}
	return list
}

// checks reports whether the play is a check. If its check_mode takes a host to
// evaluate, the run decides.
func (p *play) checks(ctx context.Context) bool {
	e := p.evaluator(ctx, p.top)
	if check := e.Bool("check_mode", p.written.CheckMode, p.run.options.Check); e.Err == nil {
		return check
	}
	return p.run.options.Check
}

const rolledBackBefore = "it had rolled this run back, so the finished tasks no longer hold; start a new run"

func (r *rollout) Advance(m *abi.Advance) {
	if r.batch.play.memory.RolledBack && m.Until != abi.UntilCaughtUp && len(m.Hosts) > 0 {
		r.Stop(rolledBackBefore, true)
		return
	}
	if r.gates && len(m.Hosts) > 0 {
		switch m.Until {
		case abi.UntilEnd:
			r.Decide(event.DecisionAdvance, "to the end", m.Hosts)
		case abi.UntilTask, abi.UntilTag:
			r.Decide(event.DecisionAdvance, fmt.Sprintf("to the %s %q", m.Until, m.Name), m.Hosts)
		}
	}
	r.Batch.Advance(m)
}

func (r *rollout) Fail(hosts []int, reason string) {
	r.Decide(event.DecisionFail, reason, hosts)
	r.Batch.Fail(hosts, reason)
}

func (r *rollout) Drop(hosts []int, reason string) {
	if len(hosts) == 0 {
		return
	}
	r.Decide(event.DecisionFail, reason, hosts)
	b := r.batch
	for _, index := range hosts {
		// A held host has a failure of its own to count.
		if h := r.host(index); h.health() == onward && !r.Held(index) {
			h.countDrop()
			b.lose(h)
		}
		b.play.leave(r.host(index))
	}
	r.Dismiss(hosts)
	b.checkLimit("")
}

func (r *rollout) Stop(reason string, rolledBack bool) {
	kind := event.DecisionStop
	if rolledBack {
		kind, r.batch.run.undone = event.DecisionRolledBack, true
	}
	r.Decide(kind, reason, nil)
	r.batch.run.stopped = true
	r.batch.halt(stopped, fmt.Sprintf("strategy %s stopped the run: %s", r.batch.play.strategyName, reason))
}

func (r *rollout) Halted() abi.Halt {
	switch {
	case r.Steered():
		return ""
	case r.batch.fate.get().ending >= tooManyFailed:
		return abi.HaltFailures
	}
	return abi.HaltMeta
}

func (r *rollout) Standing(index int) abi.Standing {
	name := r.host(index).Name
	s := abi.Standing{Name: name, Mark: r.batch.play.memory.Marks[name]}
	if index < len(r.batch.cursors) {
		s.Next = r.Next(index)
	}
	return s
}

func (r *rollout) Variables(index int) (hostfuncs.Variables, error) {
	b, h := r.batch, r.host(index)
	scope, err := b.play.scope(b.play.top, b, h, b.play.common)
	return &task.Variables{Lang: b.run.project.Lang, Scope: scope, Host: h.Host}, err
}

func (r *rollout) Sleep(ctx context.Context, d time.Duration) error {
	return r.batch.run.world.Sleep(ctx, d)
}

func (r *rollout) Ask(ctx context.Context, name, question string) (bool, error) {
	approved, err := r.ask(ctx, name, question)
	if err == nil {
		r.Decide(event.DecisionAsk, question+map[bool]string{true: " Yes.", false: " No."}[approved], nil)
	}
	return approved, err
}

func (r *rollout) ask(ctx context.Context, name, question string) (bool, error) {
	b := r.batch
	if slices.Contains(b.run.options.Approve, name) {
		return true, nil
	}
	ctx = prompt.ForApproval(ctx, prompt.Approval{Strategy: b.play.strategyName, Question: question})
	// The question is a plugin's text, so it is shown quoted.
	answer, err := b.run.world.Ask(ctx, fmt.Sprintf("%s asks: %q [y/N] ", b.play.strategyName, question), true)
	if errors.Is(err, prompt.ErrNoTerminal) {
		b.run.warn(fmt.Sprintf("%s asks %q, and nobody is there to answer; --approve %s says yes in advance", b.play.strategyName, question, name))
		return false, nil
	}
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes", err
}
