package psrp

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"
	"github.com/smnsjas/go-psrpcore/fragments"
	"github.com/smnsjas/go-psrpcore/messages"

	"github.com/drover-run/drover/transport/internal/powershell"
)

// maxBlob is the most that one fragment may hold, by section 2.2.4.
const maxBlob = 32 << 10

// A pool is a runspace pool of one. It has go-psrpcore encode fragments, messages
// and pipelines, but drives them itself: the library's pool and pipeline read
// ahead into a channel for each stream, which gives no back-pressure, and panic if
// one is left unread. Here the caller's goroutine reads every message.
type pool struct {
	carrier    Carrier
	id         uuid.UUID
	fragmenter *fragments.Fragmenter
	assembler  *fragments.Assembler
	unread     []byte // fragments
}

// Open creates a runspace through c, which it closes if that fails.
func Open(ctx context.Context, c Carrier) (powershell.Runspace, error) {
	p := &pool{
		carrier: c, id: uuid.New(), assembler: fragments.NewAssembler(),
		fragmenter: fragments.NewFragmenter(min(c.MaxFragment(), fragments.HeaderSize+maxBlob)),
	}
	if err := p.open(ctx); err != nil {
		c.Close()
		return nil, err
	}
	return p, nil
}

func (p *pool) open(ctx context.Context) error {
	first, err := p.split(messages.NewSessionCapability(p.id, []byte(capability)), messages.NewInitRunspacePool(p.id, []byte(poolOfOne)))
	if err == nil {
		err = p.carrier.Open(ctx, p.id, slices.Concat(first...))
	}
	for opened := false; err == nil && !opened; {
		var m *messages.Message
		if m, err = p.next(ctx, uuid.Nil); err == nil && m.Type == messages.MessageTypeRunspacePoolState {
			opened, err = poolState(m.Data)
		}
	}
	return err
}

func (p *pool) Run(ctx context.Context, script string, input []byte, output func([]byte)) error {
	id := uuid.New()
	err := p.start(ctx, id, script, input)
	for ended := false; err == nil && !ended; {
		var m *messages.Message
		if m, err = p.next(ctx, id); err != nil {
			break
		}
		switch m.Type { // the other streams are for people, and are dropped
		case messages.MessageTypePipelineOutput:
			var data []byte
			if data, err = byteArray(m.Data); err == nil {
				output(data)
			}
		case messages.MessageTypePipelineState:
			ended, err = pipelineState(m.Data)
		case messages.MessageTypeRunspacePoolState:
			_, err = poolState(m.Data)
		}
	}
	if err != nil {
		return err
	}
	_ = p.carrier.Release(ctx, id) // the script has succeeded, and the next will find a broken carrier
	return nil
}

// start sends a pipeline: its first fragment alone, as section 3.1.5.3.3 asks, and
// the others in as few parts as the carrier allows.
func (p *pool) start(ctx context.Context, id uuid.UUID, script string, input []byte) error {
	data, err := pipeline(script, input)
	if err != nil {
		return err
	}
	parts, err := p.split(messages.NewCreatePipeline(p.id, id, data))
	if err != nil {
		return err
	}
	if err := p.carrier.Start(ctx, id, parts[0]); err != nil {
		return err
	}
	for group := range slices.Chunk(parts[1:], p.carrier.MaxFragment()/len(parts[0])) {
		if err := p.carrier.Send(ctx, id, slices.Concat(group...)); err != nil {
			return err
		}
	}
	return nil
}

// split returns the encoded fragments of messages.
func (p *pool) split(all ...*messages.Message) (parts [][]byte, _ error) {
	for _, m := range all {
		data, err := m.Encode()
		if err != nil {
			return nil, err
		}
		split, err := p.fragmenter.Fragment(data)
		if err != nil {
			return nil, err
		}
		for _, f := range split {
			parts = append(parts, f.Encode())
		}
	}
	return parts, nil
}

// next returns the next message to a pipeline or the pool.
func (p *pool) next(ctx context.Context, pipeline uuid.UUID) (_ *messages.Message, err error) {
	for {
		if len(p.unread) == 0 {
			if p.unread, err = p.carrier.Receive(ctx, pipeline); err != nil {
				return nil, err
			}
			continue
		}
		f, err := fragments.Decode(p.unread)
		if err != nil {
			return nil, damaged(err)
		}
		p.unread = p.unread[fragments.HeaderSize+len(f.Data):]
		whole, data, err := p.assembler.Add(f)
		if err != nil {
			return nil, damaged(err)
		}
		if whole {
			return messages.Decode(data)
		}
	}
}

func (p *pool) Close() { p.carrier.Close() }

func damaged(err error) error { return fmt.Errorf("PowerShell's answer is damaged: %w", err) }

var errNotBytes = damaged(errors.New("an output is not a byte array"))
