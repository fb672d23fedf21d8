package hostfuncs

import (
	"context"
	"errors"
	"strings"

	"github.com/drover-run/drover/hostfuncs/internal/rule"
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

// Connect has the guest open a session. The caller closes it. Check says that the
// run is a check.
func (p *Connection) Connect(ctx context.Context, dialer *transport.Dialer, arguments value.Dict, check bool) (transport.Session, error) {
	schema, bound, err := p.bind(arguments)
	if err != nil {
		return nil, err
	}
	c, exported, err := p.begin(schema, bound)
	if err != nil {
		return nil, err
	}
	c.dialer, c.server, c.check = dialer, newServer(), check

	// A guest that carries the session itself outlives ctx.
	life, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, cancel)()
	var opened transport.Session
	go func() {
		defer cancel()
		var err error
		opened, err = c.connect(life, &abi.RunConnection{Plugin: p.name, Args: exported})
		c.server.end(err)
	}()
	select {
	case <-c.server.ready:
		return &servedSession{dialer.Served(c.server.start), cancel, c.server.ended}, nil
	case <-c.server.ended:
		return opened, c.server.err
	}
}

func (c *call) connect(ctx context.Context, start *abi.RunConnection) (session transport.Session, err error) {
	defer func() { c.closeSessions(session) }()
	finish, err := c.run(ctx, start)
	switch {
	case err != nil:
		return nil, err
	case errors.Is(finish.Err, abi.ErrPanic):
		return nil, c.failed(guestError(finish.Err))
	case finish.Err != nil:
		return nil, &transport.UnreachableError{Cause: guestError(finish.Err)}
	case c.allowance == servingAllowance:
		return nil, c.failed(rule.Finish.Errorf("it finished while it carried the session"))
	}
	return held[transport.Session](c, finish.Session, "a session")
}

// foreignVariables returns the variables that feed a connection's arguments but
// are not plainly its own business. Nor is any password, though it be a handle:
// a session could take it to another server.
func foreignVariables(d *abi.Declaration) (names []string) {
	own := "ansible_" + abi.ShortName(d.Name) + "_"
	for _, arg := range d.Args {
		for _, name := range arg.Variables {
			switch {
			case name == "ansible_host" || name == "ansible_port" || name == "ansible_user" || name == "ansible_timeout" || name == "inventory_hostname":
			case strings.HasPrefix(name, own) && !sensitive(name):
			default:
				names = append(names, name)
			}
		}
	}
	return names
}

// closeSessions closes those that the guest opened and did not hand over.
func (c *call) closeSessions(except transport.Session) {
	for _, v := range c.handles {
		if session, ok := v.(transport.Session); ok && session != except {
			session.Close()
		}
	}
}
