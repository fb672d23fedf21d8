package transport

import "context"

type witnessKey struct{}

// WithWitness returns a context under which [Session.Do] tells seen which machine has
// answered. That costs no round trip. The text means nothing by itself, and changes with
// the machine's SSH address and host key, its machine-id, and a container's file
// system. On Windows it is the MachineGuid.
func WithWitness(ctx context.Context, seen func(machine string)) context.Context {
	return context.WithValue(ctx, witnessKey{}, seen)
}

// Witness tells the witness of ctx, if it has one, which machine has answered.
func Witness(ctx context.Context, machine string) {
	if seen, ok := ctx.Value(witnessKey{}).(func(string)); ok {
		seen(machine)
	}
}
