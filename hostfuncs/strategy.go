package hostfuncs

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/drover-run/drover/hostfuncs/internal/rule"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/sdk/abi"
)

// A Strategy is a plugin that decides which hosts advance, and how far.
type Strategy struct{ *plugin }

// Strategy returns the strategy that the module declares under name.
func (m *Module) Strategy(name string) *Strategy { return &Strategy{m.plugin(abi.Strategy, name)} }

// A Roster is the hosts that go through a play together, and how they are to go.
type Roster struct {
	Hosts   []string
	Forks   int
	Options value.Dict // the play's strategy_options
	Check   bool

	// These are as in [abi.RunStrategy].
	Batch, Batches int
	Earlier, Later int
	Resumed        bool
}

// A Rollout is a strategy at work on one roster. It belongs to the scheduler's
// goroutine. After an error it is of no more use.
type Rollout struct {
	ctx       context.Context // ends at Close
	cancel    context.CancelFunc
	call      *call
	scheduler Scheduler
	hosts     []string
	others    int // hosts of the play's other batches
	windsUp   bool
	outline   func() []abi.StepInfo

	states       []hostState
	moving, left int // hosts
	awaited      int // batches of operations
	remembered   int // bytes
	stopped      bool
}

type hostState uint8

const (
	moving hostState = iota // or yet to be parked for the first time
	parked
	done
)

// Start begins a rollout. No host is parked until the first [Rollout.Report].
func (s *Strategy) Start(ctx context.Context, roster Roster, scheduler Scheduler) (*Rollout, error) {
	schema, bound, err := s.bind(roster.Options)
	if err != nil {
		return nil, err
	}
	c, exported, err := s.begin(schema, bound)
	if err != nil {
		return nil, err
	}
	size := len(roster.Hosts)
	r := &Rollout{
		call: c, scheduler: scheduler, hosts: roster.Hosts, others: roster.Earlier + roster.Later, windsUp: schema.WindsUp,
		outline: sync.OnceValue(func() []abi.StepInfo { return scheduler.Outline() }),
		states:  make([]hostState, size), moving: size, left: size,
	}
	r.ctx, r.cancel = context.WithCancel(ctx)
	c.rollout, c.allowance, c.check = r, 1+(size+r.others)/100, roster.Check
	start := &abi.RunStrategy{
		Plugin: s.name, Args: exported, Hosts: roster.Hosts, Forks: roster.Forks, Check: roster.Check,
		Batch: roster.Batch, Batches: roster.Batches, Earlier: roster.Earlier, Later: roster.Later, Resumed: roster.Resumed,
	}
	if err := r.proceed(c.send(r.ctx, start)); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// Report tells the strategy what hosts did, and runs it until it is idle. It
// calls the scheduler meanwhile.
func (r *Rollout) Report(events []abi.HostEvent) error {
	if r.Finished() {
		return nil
	}
	for _, e := range events {
		switch r.states[e.Host] {
		case moving:
			r.moving--
		case done:
			r.left++
		}
		if r.states[e.Host] = parked; e.Done {
			r.states[e.Host] = done
			r.left--
		}
	}
	return r.proceed(r.call.send(r.ctx, &abi.Report{Events: events, Halted: r.halted()}))
}

// halted is empty for a strategy that ends with its batch.
func (r *Rollout) halted() abi.Halt {
	if !r.windsUp {
		return ""
	}
	return r.scheduler.Halted()
}

// proceed sees to the guest's operations, and then checks that it can go on.
func (r *Rollout) proceed(batches []*batch, err error) error {
	for ; err == nil && len(batches) > 0 && !r.Finished(); batches = batches[1:] {
		if b := batches[0]; b.waits() {
			r.await(b)
		} else {
			var more []*batch
			more, err = b.reply(r.ctx)
			batches = append(batches, more...)
		}
	}
	if err == nil {
		err = r.verdict()
	}
	if err != nil || r.Finished() {
		r.Close()
	}
	return err
}

func (r *Rollout) await(b *batch) {
	r.awaited++
	r.scheduler.Await(func(ctx context.Context) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(r.ctx, cancel)()
		b.perform(ctx)
	}, func() error {
		if r.awaited--; r.Finished() {
			return nil
		}
		return r.proceed(b.reply(r.ctx))
	})
}

func (r *Rollout) verdict() error {
	c := r.call
	switch {
	case c.finish != nil && c.finish.Err != nil:
		return c.failed(guestError(c.finish.Err))
	case r.stopped:
	case c.finish != nil && r.left > 0:
		return c.broke(rule.AllDone, "it finished with %d of %d hosts not done", r.left, len(r.hosts))
	case c.finish != nil || r.moving > 0 || r.awaited > 0:
	case r.left > 0 && r.halted() != "": // the parked hosts are about to be done
	case r.left > 0:
		return c.broke(rule.NoStall, "it stalled: %d of %d hosts are parked, such as %s, and it waits for nothing", r.left, len(r.hosts), r.hosts[slices.Index(r.states, parked)])
	default:
		return c.broke(rule.NoStall, "it stalled: every host is done, but it neither finished nor waits for anything")
	}
	return nil
}

// Finished reports whether the strategy has nothing more to say.
func (r *Rollout) Finished() bool { return r.call.finish != nil }

// Close ends the rollout, and what it waits for. It may be called again.
func (r *Rollout) Close() {
	r.cancel()
	r.call.abandon()
}

func init() {
	command(strategies, func(c *call, m *abi.Advance) error { return c.rollout.advance(m) })
	command(strategies, func(c *call, m *abi.Fail) error {
		return c.rollout.release(m.Hosts, func() { c.rollout.scheduler.Fail(m.Hosts, c.line(m.Reason)) })
	})
	command(strategies, func(c *call, m *abi.Drop) error { return c.rollout.drop(m) })
	command(strategies, func(c *call, m *abi.Stop) error {
		if !c.rollout.stopped {
			c.rollout.stopped = true
			c.rollout.scheduler.Stop(c.line(m.Reason), m.RolledBack)
		}
		return nil
	})
	command(strategies, func(c *call, m *abi.Status) error {
		err := c.spendLine()
		if err == nil {
			c.rollout.scheduler.Status(c.line(m.Text))
		}
		return err
	})
	operation(strategies, func(c *call, op *abi.Ask) (plan, error) {
		name, question := c.line(op.Name), c.line(op.Question)
		return c.outside(op, func(ctx context.Context) (err error) {
			op.Approved, err = c.rollout.scheduler.Ask(ctx, name, question)
			return err
		}), c.spendLine()
	})
}

func (r *Rollout) advance(m *abi.Advance) error {
	switch named := m.Until == abi.UntilTask || m.Until == abi.UntilTag; {
	case named && m.Name != "":
		if err := r.findTask(m); err != nil {
			return r.call.failed(err)
		}
	case m.Until == abi.UntilOne, m.Until == abi.UntilEnd, m.Until == abi.UntilCaughtUp:
	case m.Until == abi.UntilStep && len(m.Step) > 0:
	default:
		return r.call.broke(rule.Messages, "it advanced hosts until %.64q, which is not one, end, caught_up, step with a step, or task or tag with a name", m.Until)
	}
	return r.release(m.Hosts, func() { r.scheduler.Advance(m) })
}

// A MissingTask is the error of a strategy that advances hosts to a name or a tag which no task has.
type MissingTask struct {
	Until abi.Until
	Name  string
}

func (m MissingTask) Error() string {
	what := map[abi.Until]string{abi.UntilTask: "named", abi.UntilTag: "tagged"}[m.Until]
	return fmt.Sprintf("it would advance hosts to a task %s %.200q, and this run has none", what, m.Name)
}

// findTask keeps hosts from running to their end for want of the task that was to stop them.
func (r *Rollout) findTask(m *abi.Advance) error {
	var known []string
	for _, s := range r.outline() {
		switch {
		case m.Names(&s):
			return nil
		case m.Until == abi.UntilTag:
			known = append(known, s.Tags...)
		default:
			known = append(known, s.Name)
		}
	}
	return problem.New("%w", MissingTask{m.Until, m.Name}).
		Fix("the task must be in the play or an import, not in an include, and --tags or --skip-tags must not leave it out").
		Suggest(m.Name, slices.Values(known))
}

func (r *Rollout) drop(m *abi.Drop) error {
	isDone := func(host int) bool { return host >= 0 && host < len(r.states) && r.states[host] == done }
	return r.release(slices.DeleteFunc(slices.Clone(m.Hosts), isDone), func() { r.scheduler.Drop(m.Hosts, r.call.line(m.Reason)) })
}

// release hands parked hosts back to the scheduler.
func (r *Rollout) release(hosts []int, hand func()) error {
	for _, host := range hosts {
		if host < 0 || host >= len(r.hosts) {
			return r.call.broke(rule.ParkedOnly, "it named host %d, in a batch of %d", host, len(r.hosts))
		}
		if r.states[host] != parked {
			return r.call.broke(rule.ParkedOnly, "it dispatched %s, which is not parked: it is running or done", r.hosts[host])
		}
		r.states[host] = moving
		r.moving++
	}
	hand()
	return nil
}

// checkHosts accepts the hosts of any of the play's batches.
func (r *Rollout) checkHosts(hosts []int) error {
	for _, host := range hosts {
		if all := len(r.hosts) + r.others; host < 0 || host >= all {
			return r.call.broke(rule.ParkedOnly, "it named host %d, in a play of %d", host, all)
		}
	}
	return nil
}
