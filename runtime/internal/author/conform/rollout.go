package conform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/run/sched"
	"github.com/drover-run/drover/sdk/abi"
)

// A rollout is the real scheduler over a fleet, as a [hostfuncs.Scheduler]. Its play has
// every handler that a strategy asks for.
type rollout struct {
	*sched.Batch
	fleet
	stage   *stage
	ctx     context.Context
	outline []abi.StepInfo
	before  int // batches
	stopped bool
	state   value.Dict
	marks   map[int]string // by place in the play
}

const body, rescue = sched.Step("\x01"), sched.Step("\x02")

func textsAmong(options value.Dict) (texts []string) {
	for _, v := range options.All() {
		if text, ok := v.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// outlineFor returns a play in which each text names a task, and is a tag.
func outlineFor(texts []string) (steps []abi.StepInfo) {
	for i := range ordinarySteps {
		steps = append(steps, abi.StepInfo{Step: []byte(body.Child(i)), Name: fmt.Sprint("Task ", i+1), Section: abi.SectionTasks})
	}
	steps[1].Tags = texts
	for _, text := range texts {
		steps = append(steps, abi.StepInfo{Name: text, Section: abi.SectionHandlers})
	}
	return steps
}

// Describe implements [sched.Task].
func (r *rollout) Describe(at sched.Step) abi.StepInfo {
	if i := slices.IndexFunc(r.outline, func(s abi.StepInfo) bool { return sched.Step(s.Step) == at }); i >= 0 {
		return r.outline[i]
	}
	return abi.StepInfo{Step: []byte(at), Name: "Included", Section: abi.SectionTasks}
}

func (r *rollout) runBatch(ctx context.Context, strategy *hostfuncs.Strategy, roster hostfuncs.Roster) error {
	r.ctx, r.Batch = ctx, sched.New(r.hosts, r.forks, sched.Options{Clock: r.stage.clock})
	r.WindsUp = strategy.Declaration().WindsUp
	defer context.AfterFunc(ctx, r.Close)()
	return r.Run(ctx, func() (sched.Strategy, error) { return strategy.Start(ctx, roster, r) }, r.walk)
}

// place turns a strategy's index of a host into its place in the play.
func (r *rollout) place(host int) int {
	switch earlier := r.before * r.hosts; {
	case host < r.hosts:
		return earlier + host
	case host < r.hosts+earlier:
		return host - r.hosts
	}
	return host
}

func (r *rollout) name(host int) string { return fmt.Sprint("host", r.place(host)+1) }

func (r *rollout) member(host int) member {
	if r.host == nil {
		return member{}
	}
	return r.host(r.place(host))
}

func (r *rollout) walk(h *sched.Host) abi.HostOutcome {
	m := r.member(h.Index())
	for i := range ordinarySteps + m.extraSteps {
		outcome := [...]abi.HostOutcome{abi.OK, abi.Changed, abi.Skipped}[i%3]
		if i == 1 && m.mishap != "" {
			outcome = m.mishap
		}
		switch got := r.step(h, m, sched.Stop{Step: body.Child(i), Task: r, Replay: r.resumed && i == 0}, outcome); {
		case got == abi.Failed && m.rescued:
			return r.step(h, m, sched.Stop{Step: rescue, Task: r}, abi.OK)
		case got == abi.Failed && r.halts:
			r.Halt("")
			return got
		case got == abi.Failed || got == abi.Unreachable || got == abi.Ended:
			return got
		}
	}
	return abi.OK
}

func (r *rollout) step(h *sched.Host, m member, at sched.Stop, outcome abi.HostOutcome) abi.HostOutcome {
	if err := h.Enter(at); errors.Is(err, sched.ErrHalted) {
		return abi.Ended
	} else if err != nil {
		h.Note(abi.Failed, 0)
		return abi.Failed
	}
	for {
		if r.stage.clock.Sleep(r.ctx, time.Second+m.slower) != nil {
			return abi.Ended
		}
		r.stage.engaged = true
		h.Note(outcome, time.Second+m.slower)
		// A wait counts against the stage's patience, which ends a strategy that retries for ever.
		if m.rescued || !h.Holds(outcome) || r.stage.wait(r.ctx, 0) != nil || h.Hold(outcome, false) != nil {
			return outcome
		}
		if m.recovers {
			outcome = abi.OK
		}
	}
}

func (r *rollout) RunHandler(_ string, hosts []int) []hostfuncs.Handled {
	handled := make([]hostfuncs.Handled, len(hosts))
	err := r.stage.wait(r.ctx, 0)
	r.Errands(hosts, nil, func(seat *sched.Host) {
		m, h := r.member(hosts[seat.Index()]), &handled[seat.Index()]
		h.Outcome, h.Result = cmp.Or(m.handlers, abi.Changed), value.DictOf("rc", 0, "stdout", "")
		if err != nil || seat.Enter(sched.Stop{}) != nil || r.stage.clock.Sleep(r.ctx, time.Second+m.slower) != nil {
			h.Outcome = abi.Ended
		}
	})
	return handled
}

func (r *rollout) Stop(reason string, _ bool) {
	if r.host == nil && r.answers == willing {
		r.stage.note("it stopped a rollout in which nothing went wrong: %.200q", reason)
	}
	r.stopped = true
	r.Close()
}

func (r *rollout) Halted() abi.Halt {
	if r.Steered() {
		return ""
	}
	return abi.HaltFailures
}

func (r *rollout) Standing(host int) abi.Standing {
	s := abi.Standing{Name: r.name(host), Mark: r.marks[r.place(host)]}
	if host < r.hosts {
		s.Next = r.Next(host)
	}
	return s
}

func (r *rollout) Mark(hosts []int, as string) {
	for _, host := range hosts {
		r.marks[r.place(host)] = as
	}
}

func (r *rollout) Drop(hosts []int, _ string) { r.Dismiss(hosts) }
func (r *rollout) Outline() []abi.StepInfo    { return r.outline }
func (r *rollout) Remember(values value.Dict) { r.state = r.state.Merge(values) }
func (r *rollout) Recall(key string) any      { return r.state.At(key) }
func (*rollout) FindHandler(string) error     { return nil }
func (*rollout) Status(string)                {}
func (*rollout) Decide(string, string, []int) {}

func (r *rollout) Variables(host int) (hostfuncs.Variables, error) {
	if r.member(host).noVariables {
		return variables{}, nil
	}
	return variables{1 + host%3}, nil
}

func (r *rollout) Sleep(ctx context.Context, d time.Duration) error { return r.stage.wait(ctx, d) }

func (r *rollout) Ask(ctx context.Context, _, _ string) (bool, error) {
	var op abi.Ask
	err := r.stage.Perform(ctx, &op)
	return op.Approved, err
}
