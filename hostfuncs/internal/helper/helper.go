// Package helper holds the ABI's pure helpers: work that needs no grant, and that
// a guest would do too slowly. To add one, declare its message in sdk/abi and
// call register from a new file here.
package helper

import (
	"context"
	"fmt"

	"github.com/drover-run/drover/sdk/abi"
)

// A helper reads its request and answers it. Its error is the guest's fault.
type helper func(ctx context.Context, request abi.Envelope) (abi.Op, error)

var helpers = map[string]helper{}

// register adds a helper. The error that run returns goes to the guest.
func register[T any, P interface {
	*T
	abi.Op
}](run func(ctx context.Context, op P) error) {
	helpers[P(nil).MessageName()] = func(ctx context.Context, request abi.Envelope) (abi.Op, error) {
		op := P(new(T))
		if err := request.Read(op); err != nil {
			return nil, err
		}
		op.Result().Err = run(ctx, op)
		return op, nil
	}
}

// Answer returns the reply to one encoded request.
func Answer(ctx context.Context, request string) ([]byte, error) {
	e, _, err := abi.Next(request)
	var op abi.Op
	if run, known := helpers[e.Name]; !known {
		op = Unknown(e.Name)
	} else if err == nil {
		op, err = run(ctx, e)
	}
	if err != nil {
		return nil, fmt.Errorf("it called a helper with a %w", err)
	}
	reply, err := abi.AppendReply(nil, e.Call, e.Op, op)
	if err == nil && len(reply) > abi.MaxBytes {
		err = fmt.Errorf("the reply of its helper %q is %w", e.Name, errTooLarge)
	}
	return reply, err
}

var errTooLarge = fmt.Errorf("%w of %d MiB", abi.ErrTooLarge, abi.MaxBytes>>20)

// Unknown returns the answer to an operation or helper that this host lacks. It
// is no fault, so that a guest can do without what a later version adds.
func Unknown(name string) abi.Op {
	return &unknown{abi.Outcome{Err: fmt.Errorf("%w: %.64q", abi.ErrUnknown, name)}}
}

type unknown struct{ abi.Outcome }

func (*unknown) MessageName() string { return "" }
func (*unknown) Fields(*abi.Fields)  {}
