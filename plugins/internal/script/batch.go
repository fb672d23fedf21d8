package script

import (
	"errors"
	"slices"

	"go.starlark.net/starlark"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A batch is operations that have been sent together.
type batch struct {
	opaque
	call     *call
	sent     sdk.Batch
	requests []*request
}

func (c *call) send(requests ...*request) *batch {
	var ops []abi.Op
	for _, r := range requests {
		if c.dry && r.changes {
			c.changed = true
		} else {
			ops = append(ops, r.op)
		}
	}
	return &batch{"batch", c, c.Start(ops...), requests}
}

// await waits for the replies, and notes whether any tells of a change.
func (b *batch) await() {
	c := b.call
	_ = b.sent.Wait() // each request judges its own error
	c.thread.rest()
	c.changed = c.changed || slices.ContainsFunc(b.requests, (*request).changed)
	c.unread = slices.DeleteFunc(c.unread, func(other *batch) bool { return other == b })
}

func (b *batch) wait() (_ starlark.Value, err error) {
	b.await()
	replies := make([]starlark.Value, len(b.requests))
	for i, r := range b.requests {
		if replies[i], err = r.reply(); err != nil {
			return nil, within(r.op.MessageName(), err)
		}
	}
	return starlark.NewList(replies), nil
}

func (*batch) AttrNames() []string { return []string{"done", "wait"} }

func (b *batch) Attr(name string) (starlark.Value, error) {
	switch name {
	case "done":
		return starlark.Bool(b.sent.Done()), nil
	case "wait":
		return builtin(name, func(args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
			if err := unpack(args, named); err != nil {
				return nil, err
			}
			return b.wait()
		}), nil
	}
	return nil, nil
}

// perform sends one operation, and returns its reply.
func (c *call) perform(op abi.Op, args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
	r, err := newRequest(op, args, named)
	if err == nil {
		err = c.render(r)
	}
	if err != nil {
		return nil, err
	}
	c.send(r).await()
	return r.reply()
}

// begin sends the operations that are its arguments, without waiting.
func (c *call) begin(args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
	requests, err := each[*request](args, named, "operations, such as op.stat(path)")
	if err != nil {
		return nil, err
	}
	for i, r := range requests {
		requests[i] = r.fresh()
	}
	if err := c.render(requests...); err != nil {
		return nil, err
	}
	b := c.send(requests...)
	if slices.ContainsFunc(requests, func(r *request) bool { return r.changes }) {
		c.unread = append(c.unread, b)
	}
	return b, nil
}

func (c *call) do(args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
	b, err := c.begin(args, named)
	if err != nil {
		return nil, err
	}
	return b.(*batch).wait()
}

func (c *call) waitAny(args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
	batches, err := each[*batch](args, named, "what start returned")
	if err != nil {
		return nil, err
	} else if len(batches) == 0 {
		return nil, errors.New("there is nothing to wait for")
	}
	defer c.thread.rest()
	return batches[c.WaitAny(sentOf(batches)...)], nil
}

func sentOf(batches []*batch) []sdk.Batch {
	sent := make([]sdk.Batch, len(batches))
	for i, b := range batches {
		sent[i] = b.sent
	}
	return sent
}

// settle waits for the changes that the script started and forgot, so that no failure is lost.
func (c *call) settle() error {
	for len(c.unread) > 0 {
		if _, err := c.unread[0].wait(); err != nil {
			return err
		}
	}
	return nil
}

// each returns the arguments of a function that takes any number of T, singly or in lists.
func each[T starlark.Value](args starlark.Tuple, named []starlark.Tuple, wanted string) (all []T, _ error) {
	if len(named) > 0 {
		return nil, errors.New("it takes no argument by name")
	}
	for _, arg := range args {
		items, ok := arg.(starlark.Sequence)
		if !ok {
			items = starlark.Tuple{arg}
		}
		for item := range starlark.Elements(items) {
			one, ok := item.(T)
			if !ok {
				return nil, mismatch(item, wanted)
			}
			all = append(all, one)
		}
	}
	return all, nil
}
