// Package disturb lets work on the controller say that targets may be different after it:
// a program, a request to a server, a wait. Call [Begin] before such work. The run listens
// through the context, and drops what it has read ahead.
package disturb

import "context"

// A Listener is told of a disturbance, and returns what to call when that is over. With
// an error it forbids the work.
type Listener func() (done func(), err error)

type key struct{}

// With returns a context whose disturbances l is told of, in place of any earlier listener.
func With(ctx context.Context, l Listener) context.Context { return context.WithValue(ctx, key{}, l) }

// Begin announces a disturbance. After an error the work must not be done.
func Begin(ctx context.Context) (done func(), err error) {
	if l, ok := ctx.Value(key{}).(Listener); ok {
		return l()
	}
	return func() {}, nil
}
