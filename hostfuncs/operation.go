package hostfuncs

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/drover-run/drover/hostfuncs/internal/helper"
	"github.com/drover-run/drover/hostfuncs/internal/rule"
	"github.com/drover-run/drover/internal/disturb"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// To add an operation, declare its message and effect in sdk/abi, and in the init
// function of its capability's file call one of:
//
//	immediate  for what needs no waiting, and no place in its batch's order
//	operation  for the rest: it returns a plan, to be carried out in order
//	command    for a message that gets no reply
//
// One that reaches the target gets its grant in [Task.rights]. Any other handler begins
// by calling [call.need]. An error that it returns becomes the operation's, unless it
// is fatal.

// The kinds of plugin that may use an operation.
var (
	actions    = []abi.Kind{abi.Action}
	strategies = []abi.Kind{abi.Strategy}
	waiters    = []abi.Kind{abi.Action, abi.Strategy, abi.Connection, abi.Lookup, abi.Inventory, abi.Callback}
)

// A plan is the part of an operation that may take time. It may be carried out
// on any goroutine.
type plan struct {
	remote transport.Op // sent with its neighbours in the batch; or else
	local  func(ctx context.Context) error
	// then completes the reply, given the error of remote.
	then func(ctx context.Context, err error) error
}

type handler struct {
	kinds   []abi.Kind // nil for all
	create  func() abi.Named
	prepare func(ctx context.Context, c *call, m abi.Named) (plan, error)
}

var operations, commands = map[string]handler{}, map[string]handler{}

type message[T any] interface {
	*T
	abi.Named
}

func register[T any, P message[T]](table map[string]handler, kinds []abi.Kind, prepare func(context.Context, *call, P) (plan, error)) {
	table[P(nil).MessageName()] = handler{
		kinds:   kinds,
		create:  func() abi.Named { return P(new(T)) },
		prepare: func(ctx context.Context, c *call, m abi.Named) (plan, error) { return prepare(ctx, c, m.(P)) },
	}
}

func operation[T any, P message[T]](kinds []abi.Kind, prepare func(*call, P) (plan, error)) {
	register(operations, kinds, func(_ context.Context, c *call, op P) (plan, error) { return prepare(c, op) })
}

func immediate[T any, P message[T]](kinds []abi.Kind, run func(*call, context.Context, P) error) {
	register(operations, kinds, func(ctx context.Context, c *call, op P) (plan, error) { return plan{}, run(c, ctx, op) })
}

func command[T any, P message[T]](kinds []abi.Kind, run func(*call, P) error) {
	register(commands, kinds, func(_ context.Context, c *call, m P) (plan, error) { return plan{}, run(c, m) })
}

func (h handler) decode(c *call, e abi.Envelope) (abi.Named, error) {
	if h.kinds != nil && !slices.Contains(h.kinds, c.plugin.kind) {
		return nil, c.broke(rule.Messages, "it submitted %q, which is not for its kind of plugin", e.Name)
	}
	m := h.create()
	if err := e.Read(m); err != nil {
		return nil, c.broke(rule.Encoding, "it submitted %q as a %w", e.Name, err)
	}
	return m, nil
}

// obey acts on a message that gets no reply, so one that is unknown is a fault.
func (c *call) obey(e abi.Envelope) error {
	h, known := commands[e.Name]
	if !known {
		return c.broke(rule.Messages, "it submitted %.64q without an operation number, and there is no such command", e.Name)
	}
	m, err := h.decode(c, e)
	if err == nil {
		_, err = h.prepare(context.Background(), c, m)
	}
	return err
}

// A batch is the operations of one submit.
type batch struct {
	call   *call
	steps  []step
	weight int
	fatal  error
}

type step struct {
	id int
	op abi.Op
	plan
}

func (b *batch) add(ctx context.Context, e abi.Envelope) error {
	c := b.call
	c.operations++
	c.inFlight++
	c.weight += e.Weight
	b.weight += e.Weight
	h, known := operations[e.Name]
	switch _, isCommand := commands[e.Name]; {
	case c.inFlight > maxInFlight:
		return c.broke(rule.Limits, "it has more than %d operations in flight, which is the limit", maxInFlight)
	case c.weight > maxWeight:
		return c.broke(rule.Limits, "its operations in flight take more than %d MiB, which is the limit", maxWeight>>20)
	case c.operations > c.allowance*maxOperations:
		return c.broke(rule.Limits, "it submitted more than %d operations in one call, which is the limit", c.allowance*maxOperations)
	case isCommand:
		return c.broke(rule.Messages, "it gave %q an operation number, but that command gets no reply", e.Name)
	case !known:
		b.steps = append(b.steps, step{id: e.Op, op: helper.Unknown(e.Name)})
		return nil
	}
	m, err := h.decode(c, e)
	if err != nil {
		return err
	}
	s := step{id: e.Op, op: m.(abi.Op)}
	if err = c.gate().admit(s.op); err == nil {
		s.plan, err = h.prepare(ctx, c, m)
	}
	b.settle(&s, err)
	b.steps = append(b.steps, s)
	return b.fatal
}

// settle records how a step ended.
func (b *batch) settle(s *step, err error) {
	if f, ok := errors.AsType[fatal](err); ok && b.fatal == nil {
		b.fatal = f
	}
	s.op.Result().Err = coded(err)
}

// waits reports whether performing the batch can take time.
func (b *batch) waits() bool {
	return slices.ContainsFunc(b.steps, func(s step) bool { return s.remote != nil || s.local != nil })
}

// perform carries out the plans in order, and returns b.
func (b *batch) perform(ctx context.Context) *batch {
	var trip []*step
	halted := false
	send := func() {
		halted = !b.roundTrip(ctx, trip) || halted
		trip = nil
	}
	for i := range b.steps {
		s := &b.steps[i]
		if s.local != nil {
			send()
		}
		switch {
		case s.op.Result().Err != nil:
			// What follows may rest on a change or a program that could not even be sent.
			halted = halted || b.call.effect(s.op) != abi.Looks
		case s.remote == nil && s.local == nil:
		case halted:
			s.op.Result().Err = abi.ErrSkipped
		case s.remote != nil:
			trip = append(trip, s)
		default:
			b.settle(s, s.local(ctx))
			halted = b.fatal != nil
		}
	}
	send()
	return b
}

// roundTrip sends steps to the target, and reports whether the batch may go on.
func (b *batch) roundTrip(ctx context.Context, steps []*step) bool {
	if len(steps) == 0 {
		return true
	}
	// The target sees only a look where the change is on the controller, as for a fetch.
	if slices.ContainsFunc(steps, func(s *step) bool { return b.call.effect(s.op) != abi.Looks && s.remote.Effect() == abi.Looks }) {
		done, err := disturb.Begin(ctx)
		if err != nil {
			b.settle(steps[0], fatal{err})
			return false
		}
		defer done()
	}
	ops := make([]transport.Op, len(steps))
	for i, s := range steps {
		ops[i] = s.remote
	}
	lost := b.call.lost(b.call.gate().send(ctx, ops...))
	ok := lost == nil
	for _, s := range steps {
		err := s.remote.Result().Err
		if lost != nil {
			err = lost
		}
		if s.then != nil {
			err = s.then(ctx, err)
		}
		b.settle(s, err)
		if err != nil && transport.Halts(s.remote) || errors.Is(err, abi.ErrSkipped) {
			ok = false
		}
	}
	return ok
}

// lost classes an error that kept the target from answering. An action that took
// it for an answer, such as "no such file", would do harm, so only one that asked
// for it gets to see it.
func (c *call) lost(err error) error {
	if err == nil {
		return nil
	}
	if _, unreachable := errors.AsType[*transport.UnreachableError](err); !unreachable || !c.reconnects {
		return fatal{err}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.unreachable = err
	return &abi.Error{Code: abi.ErrUnreachable.Code, Message: err.Error()}
}

// reply gives the guest a batch's results, and returns the batches that follow.
func (b *batch) reply(ctx context.Context) ([]*batch, error) {
	if b.fatal != nil {
		return nil, b.fatal
	}
	c := b.call
	c.inFlight -= len(b.steps)
	c.weight -= b.weight
	buffer := buffers.Get().(*[bufferSize]byte)
	defer buffers.Put(buffer)
	replies := buffer[:0]
	for _, s := range b.steps {
		var err error
		if replies, err = abi.AppendReply(replies, c.id, s.id, s.op); err != nil {
			return nil, c.failed(err)
		}
	}
	b.steps = nil // a large result is in replies now, and need not be held twice
	c.delivered()
	return c.deliver(ctx, replies)
}

// coded gives an error the code by which a guest can know it.
func coded(err error) error {
	if e, ok := errors.AsType[*abi.Error](err); err == nil || ok && e.Code != "" {
		return err
	}
	for _, known := range []struct {
		host error
		code *abi.Error
	}{
		{context.DeadlineExceeded, abi.ErrTimeout},
		{errors.ErrUnsupported, abi.ErrUnsupported},
		{fs.ErrNotExist, abi.ErrNotFound},
		{fs.ErrPermission, abi.ErrPermission},
		{fs.ErrExist, abi.ErrExists},
	} {
		if errors.Is(err, known.host) {
			return &abi.Error{Code: known.code.Code, Message: err.Error()}
		}
	}
	return err
}
