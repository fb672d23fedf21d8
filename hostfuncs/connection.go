package hostfuncs

import (
	"context"
	"errors"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// A Connection is a plugin that knows how to reach a host.
type Connection struct{ *plugin }

// Connection returns the connection that the module declares under name.
func (m *Module) Connection(name string) *Connection {
	return &Connection{m.plugin(abi.Connection, name)}
}

// Connect has the guest open a session. The caller closes it.
func (p *Connection) Connect(ctx context.Context, arguments value.Dict) (session transport.Session, err error) {
	schema, bound, err := p.bind(arguments)
	if err != nil {
		return nil, err
	}
	c, exported, err := p.begin(schema, bound)
	if err != nil {
		return nil, err
	}
	defer func() { c.closeSessions(session) }()
	finish, err := c.run(ctx, &abi.RunConnection{Plugin: p.name, Args: exported})
	switch {
	case err != nil:
		return nil, err
	case errors.Is(finish.Err, abi.ErrPanic):
		return nil, c.failed(guestError(finish.Err))
	case finish.Err != nil:
		return nil, &transport.UnreachableError{Cause: guestError(finish.Err)}
	}
	return held[transport.Session](c, finish.Session, "a session")
}

// closeSessions closes those that the guest opened and did not hand over.
func (c *call) closeSessions(except transport.Session) {
	for _, v := range c.handles {
		if session, ok := v.(transport.Session); ok && session != except {
			session.Close()
		}
	}
}
