package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/prompt"
	"github.com/drover-run/drover/runtime/internal/run/sched"
	"github.com/drover-run/drover/runtime/internal/run/task"
)

// A rollout is a batch as its strategy sees it: a [hostfuncs.Scheduler].
type rollout struct {
	*sched.Batch
	batch *batch
}

func (r *rollout) start(ctx context.Context) (sched.Strategy, error) {
	b := r.batch
	hosts := make([]string, len(b.cursors))
	for i, c := range b.cursors {
		hosts[i] = c.host.Name
	}
	s := b.run.world.Strategy(b.play.strategy)
	return s.Plugin.Start(ctx, hostfuncs.Roster{Hosts: hosts, Forks: b.play.forks, Options: s.Options, Check: b.play.checks(ctx)}, r)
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

func (r *rollout) Stop(reason string) {
	r.batch.run.stopped = true
	r.batch.halt(stopped, fmt.Sprintf("strategy %s stopped the run: %s", r.batch.play.strategyName, reason))
}

func (r *rollout) Status(text string) {
	r.batch.run.emit(event.Message{Level: event.Notice, From: r.batch.play.strategyName, Text: text})
}

func (r *rollout) Variables(index int) (hostfuncs.Variables, error) {
	b := r.batch
	h := b.cursors[index].host
	scope, err := b.play.scope(b.play.top, b, h, b.play.common)
	return &task.Variables{Lang: b.run.project.Lang, Scope: scope, Host: h.Host}, err
}

func (r *rollout) Sleep(ctx context.Context, d time.Duration) error {
	return r.batch.run.world.Sleep(ctx, d)
}

func (r *rollout) Ask(ctx context.Context, name, question string) (bool, error) {
	b := r.batch
	if slices.Contains(b.run.options.Approve, name) {
		return true, nil
	}
	// The question is a plugin's text, so it is shown quoted.
	answer, err := b.run.world.Ask(ctx, fmt.Sprintf("%s asks: %q [y/N] ", b.play.strategyName, question), true)
	if errors.Is(err, prompt.ErrNoTerminal) {
		b.run.warn(fmt.Sprintf("%s asks %q, and nobody is there to answer; --approve %s says yes in advance", b.play.strategyName, question, name))
		return false, nil
	}
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes", err
}
