package hostfuncs

import (
	"context"
	"slices"

	"github.com/drover-run/drover/hostfuncs/internal/rule"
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
}

// A Rollout is a strategy at work on one roster. It belongs to the scheduler's
// goroutine. After an error it is of no more use.
type Rollout struct {
	ctx       context.Context // ends at Close
	cancel    context.CancelFunc
	call      *call
	scheduler Scheduler
	hosts     []string

	states       []hostState
	moving, left int // hosts
	awaited      int // batches of operations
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
	r := &Rollout{call: c, scheduler: scheduler, hosts: roster.Hosts, states: make([]hostState, len(roster.Hosts)), moving: len(roster.Hosts), left: len(roster.Hosts)}
	r.ctx, r.cancel = context.WithCancel(ctx)
	c.rollout, c.allowance, c.check = r, 1+len(roster.Hosts)/100, roster.Check
	if err := r.proceed(c.send(r.ctx, &abi.RunStrategy{Plugin: s.name, Args: exported, Hosts: roster.Hosts, Forks: roster.Forks, Check: roster.Check})); err != nil {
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
	return r.proceed(r.call.send(r.ctx, &abi.Report{Events: events}))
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
	command(strategies, func(c *call, m *abi.Stop) error {
		if !c.rollout.stopped {
			c.rollout.stopped = true
			c.rollout.scheduler.Stop(c.line(m.Reason))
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
	var until []byte
	switch {
	case m.Until == abi.UntilOne:
	case m.Until == abi.UntilEnd:
		until = []byte(End)
	case m.Until == abi.UntilStep && len(m.Step) > 0:
		until = m.Step
	default:
		return r.call.broke(rule.Messages, "it advanced hosts until %.64q, which is not one, end, or step with a step", m.Until)
	}
	return r.release(m.Hosts, func() { r.scheduler.Advance(m.Hosts, until) })
}

// release hands parked hosts back to the scheduler.
func (r *Rollout) release(hosts []int, hand func()) error {
	for _, host := range hosts {
		if err := r.checkHost(host); err != nil {
			return err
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

func (r *Rollout) checkHost(host int) error {
	if host < 0 || host >= len(r.hosts) {
		return r.call.broke(rule.ParkedOnly, "it named host %d, in a batch of %d", host, len(r.hosts))
	}
	return nil
}
