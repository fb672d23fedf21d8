package hostfuncs

import (
	"context"
	"errors"

	"github.com/drover-run/drover/hostfuncs/internal/rule"
	"github.com/drover-run/drover/hostfuncs/internal/wire"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/sdk/abi"
)

// A Use is the circumstances of one call of a lookup, an inventory or a callback.
type Use struct {
	Args  value.Dict
	Check bool // the run is a check
	NoLog bool // what the guest logs is not to be shown
}

// open begins a call that concerns no host.
func (p *plugin) open(u Use) (*call, abi.Dict, error) {
	schema, bound, err := p.bind(u.Args)
	if err != nil {
		return nil, nil, err
	}
	c, exported, err := p.begin(schema, bound)
	if err == nil {
		c.check, c.quiet = u.Check, u.NoLog
	}
	return c, exported, err
}

// An OwnError is one with which a guest chose to finish, as opposed to a fault
// of its own or a refusal of the host's.
type OwnError struct{ error }

func (e OwnError) Unwrap() error { return e.error }

// complete makes a call, and returns its last message unless that has an error.
func (c *call) complete(ctx context.Context, start abi.Named) (*abi.Finish, error) {
	finish, err := c.run(ctx, start)
	switch {
	case err != nil:
		return nil, err
	case errors.Is(finish.Err, abi.ErrPanic):
		return nil, c.failed(guestError(finish.Err))
	case finish.Err != nil:
		e := abi.AsError(finish.Err)
		return nil, OwnError{guestError(&abi.Error{Code: e.Code, Message: c.line(e.Message), Remedy: c.line(e.Remedy)})}
	}
	return finish, nil
}

// A Lookup is a plugin that brings values from outside into an expression.
type Lookup struct{ *plugin }

// Lookup returns the lookup that the module declares under name.
func (m *Module) Lookup(name string) *Lookup { return &Lookup{m.plugin(abi.Lookup, name)} }

// Find returns the guest's answer, as plain data, and whether it calls that secret.
func (l *Lookup) Find(ctx context.Context, terms []any, u Use) (values []any, secret bool, err error) {
	c, exported, err := l.open(u)
	if err != nil {
		return nil, false, err
	}
	if terms, err = wire.ListToGuest(terms); err != nil {
		return nil, false, err
	}
	c.withheld = new([]logLine) // only its last message says whether it has handled a secret
	finish, err := c.complete(ctx, &abi.RunLookup{Plugin: l.name, Args: exported, Terms: terms})
	if !c.finish.Secret {
		c.show(*c.withheld...)
	}
	if err != nil {
		return nil, false, err
	}
	values = make([]any, len(finish.Outputs))
	for i, output := range finish.Outputs {
		if values[i], err = wire.FromGuest(output, wire.NoHandles); err != nil {
			return nil, false, c.failed(rule.Results.Mark(err))
		}
	}
	return values, finish.Secret, nil
}
