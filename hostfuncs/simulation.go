package hostfuncs

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/drover-run/drover/hostfuncs/internal/rule"
	"github.com/drover-run/drover/hostfuncs/internal/sandbox"
	"github.com/drover-run/drover/internal/disturb"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// A Simulation stands for the controller, so that a module has no effect on it.
// Its guests get made-up secrets, and sessions that lead nowhere. An action's
// batches run one after another, on the goroutine that called it.
type Simulation interface {
	Now() time.Time
	// Perform answers an [*abi.Sleep], [*abi.HTTP], [*abi.Run] or [*abi.Ask].
	Perform(ctx context.Context, op abi.Op) error
	// Grant has the last word on an item under a key of the module's grants.
	Grant(key, item string, held bool) bool
}

// BrokenRule returns the name in sdk/ABI.md of the rule that err says a guest
// broke, or "" if the fault lies elsewhere.
func BrokenRule(err error) string { return string(rule.Of(err)) }

func (c *call) simulation() Simulation { return c.plugin.module.options.Simulation }

// outside plans an operation that waits on the controller's world.
func (c *call) outside(op abi.Op, perform func(context.Context) error) plan {
	if s := c.simulation(); s != nil {
		perform = func(ctx context.Context) error { return s.Perform(ctx, op) }
	}
	return plan{local: func(ctx context.Context) error { return disturbing(ctx, func() error { return perform(ctx) }) }}
}

// disturbing does work after which targets may be different. If the run forbids that, the call ends.
func disturbing(ctx context.Context, work func() error) error {
	done, err := disturb.Begin(ctx)
	if err != nil {
		return fatal{err}
	}
	defer done()
	return work()
}

// open keeps the session that dial makes.
func (c *call) open(dial func() (transport.Session, error)) (abi.Handle, error) {
	if c.simulation() != nil {
		return c.keep(nowhere{})
	}
	session, err := dial()
	if err != nil {
		return 0, err
	}
	return c.keep(session)
}

type nowhere struct{}

func (nowhere) Reset(context.Context) error { return nil }
func (nowhere) Close() error                { return nil }

func (nowhere) Do(context.Context, *transport.Become, ...transport.Op) error {
	return &transport.UnreachableError{Cause: errors.New("the session is simulated")}
}

// novelty is a message, with a field, that only a later drover could know.
type novelty struct{ text string }

func (*novelty) MessageName() string    { return "x_novelty" }
func (m *novelty) Fields(f *abi.Fields) { f.String("x_novelty", &m.text) }

// probe checks that the guest ignores a message that it cannot know.
func (c *call) probe() error {
	message, _ := abi.Append(nil, c.id, 0, &novelty{"ignore this"})
	output, err := c.instance.Deliver(message)
	switch {
	case errors.Is(err, sandbox.ErrAnotherCall):
		return c.failed(err)
	case err != nil:
		return c.broke(rule.IgnoreUnknown, "given a message whose name it cannot know, %s", err.Error())
	case slices.ContainsFunc(output.Batches, func(batch string) bool { return batch != "" }):
		return c.broke(rule.IgnoreUnknown, "it answered a message whose name it cannot know")
	}
	return nil
}
