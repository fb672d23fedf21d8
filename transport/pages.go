package transport

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/drover-run/drover/sdk/abi"
)

// A pager parses a listing while it arrives. Each run of _ddescribe ends with a record
// of its own, and is parsed alone, so that no more than one is held.
type pager struct {
	op      *List
	end     string
	pending []byte
	begun   bool // the directory itself has been described
	err     error
}

func (p *pager) Write(chunk []byte) (int, error) {
	if p.err != nil {
		return len(chunk), nil
	}
	mark := []byte("z" + p.end + "z" + p.end + "\n")
	from := max(0, len(p.pending)-len(mark))
	p.pending = append(p.pending, chunk...)
	for p.err == nil {
		i := bytes.Index(p.pending[from:], mark)
		if i < 0 {
			break
		}
		p.err = p.deliver(string(p.pending[:from+i]))
		p.pending, from = append(p.pending[:0], p.pending[from+i+len(mark):]...), 0
	}
	if len(p.pending) > maxListing {
		p.err = fmt.Errorf("a part of the listing of %s is %w", p.op.Path, abi.ErrTooLarge)
	}
	return len(chunk), nil
}

func (p *pager) deliver(text string) error {
	d := &description{entries: map[string]*abi.Entry{}, errors: map[string]string{}}
	if err := d.parse(strings.Split(text, p.end+"\n")); err != nil {
		return err
	}
	if said, failed := d.errors["."]; failed {
		return targetError(p.op.Path, said)
	}
	p.begun = p.begun || d.entries["."] != nil
	entries, err := d.list(p.op.Checksum)
	if err != nil || p.op.Each == nil {
		p.op.Entries = append(p.op.Entries, entries...)
		return err
	}
	return p.op.Each(entries)
}

// readList reads the reply to a List.
func (b *batch) readList(ctx context.Context, op *List, end string) error {
	op.Entries = nil
	p := pager{op: op, end: end}
	reply, err := b.look(ctx, op, &p, b.patienceFor(op.Checksum))
	if err != nil {
		return err
	}
	switch op.Err = p.err; {
	case p.err != nil:
	case reply.Status > 1 || len(p.pending) > 0:
		op.Err = errors.New("the target's find was stopped before it had listed all of " + op.Path)
	case !p.begun:
		op.Err = targetError(op.Path, "the target's find could not list it")
	}
	if op.Err != nil {
		op.Entries = nil
	}
	sortEntries(op.Entries)
	return nil
}
