// Package wsman is a client of Windows' remote shells, [MS-WSMV]. Make a [Client],
// and start a process with [Client.Start] or carry PowerShell remoting with
// [Client.Carrier]. No request is sent twice, unless the server turned it away
// as busy, or turned away the login that came with it.
//
// docs/winrm.md says why it does not build on masterzen/winrm.
//
// [MS-WSMV]: https://learn.microsoft.com/openspecs/windows_protocols/ms-wsmv
package wsman

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/transport/internal/gss"
)

// A Client talks to one server as one user. Goroutines may share it.
type Client struct {
	Config
	url       *url.URL
	transport *http.Transport
	kerberos  gss.Kerberos
	session   uuid.UUID

	mu     sync.Mutex
	method string // the one that the server took, once known
	idle   []*link
}

// An unsentError is one after which the server is certain not to have acted.
type unsentError struct{ error }

func (e unsentError) Unwrap() error { return e.error }

// A lostError is one after which the server may have acted.
type lostError struct{ error }

func (e lostError) Unwrap() error { return e.error }

// A loginError is the failure of one method, where another might do.
type loginError struct{ error }

func (e loginError) Unwrap() error { return e.error }

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// post sends an envelope and returns the reply, which may be a fault.
func (c *Client) post(ctx context.Context, envelope []byte) ([]byte, error) {
	var refusals []error
	for _, method := range c.methods() {
		reply, err := c.postAs(ctx, method, envelope)
		if !is[loginError](err) {
			return reply, err
		}
		refusals = append(refusals, fmt.Errorf("logging in to %s with %s: %w", c.url.Host, method, err))
	}
	return nil, unsentError{errors.Join(refusals...)}
}

func (c *Client) methods() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.method != "" {
		return []string{c.method}
	}
	return c.Auth
}

// postAs takes up new links for as long as they prove closed before the envelope
// has left, unless that is the server's habit.
func (c *Client) postAs(ctx context.Context, method string, envelope []byte) (reply []byte, err error) {
	const maxLogins = 3
	for logins := 0; logins < maxLogins; {
		l := c.take()
		if l == nil {
			logins++
			if l, err = c.connect(ctx, method); errors.Is(err, errSpent) {
				continue
			} else if err != nil {
				return nil, unsentError{err}
			}
		}
		if reply, err = l.post(ctx, envelope); err == nil {
			c.keep(l)
			return reply, nil
		}
		if l.conn.Close(); !errors.Is(err, errSpent) {
			return nil, err
		}
	}
	return nil, unsentError{problem.New("%s closes each connection before a login can be used", c.url.Host).
		Fix("have any proxy on the way keep its connections alive")}
}

func (c *Client) keep(l *link) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.method, c.idle = l.method, append(c.idle, l)
}

// linkLife is how long a link is given new requests. Windows closes one that idles
// for two minutes, and a request that crossed with that could not be repeated. It
// also keeps a Kerberos login from outliving its ticket.
const linkLife = 100 * time.Second

// take returns an idle link, or nil.
func (c *Client) take() *link {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.idle) > 0 {
		l := c.idle[0]
		c.idle = slices.Delete(c.idle, 0, 1)
		if time.Since(l.opened) < linkLife {
			return l
		}
		l.conn.Close()
	}
	return nil
}

// Disconnect closes the idle connections, so that the next request logs in afresh.
func (c *Client) Disconnect() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, l := range c.idle {
		l.conn.Close()
	}
	c.idle = nil
	c.kerberos.Forget()
}
