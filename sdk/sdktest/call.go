package sdktest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/sdk/internal/port"
)

// The guest is the test's own process, and like any guest it runs one call at a time.
var (
	guest  sync.Mutex
	lastID int
)

// maxMoves bounds a call's operations and steps, so that a plugin that polls for
// ever fails its test.
const maxMoves = 1_000_000

// A call is one use of a plugin.
type call struct {
	*Host
	id       int
	manifest *abi.Manifest
	handles  map[abi.Handle]any // text, or the operation that opened a session
	rollout  *rollout           // a strategy's
	feed     *feed              // a callback's

	submitted []string
	agenda    []appointment // in order of time
	finish    *abi.Finish
	fault     error // ends the call
}

// An appointment is something that the host will do.
type appointment struct {
	at time.Duration
	do func()
}

func (h *Host) begin() *call {
	guest.Lock()
	lastID++
	c := &call{Host: h, id: lastID, handles: map[abi.Handle]any{}, manifest: new(abi.Manifest)}
	port.Submit = func(batch []byte) { c.submitted = append(c.submitted, string(batch)) }
	port.Helper = c.help
	if port.Receive != nil { // or else package sdk is not linked, and there is no plugin
		if c.send(&abi.Describe{}); c.finish != nil && c.finish.Manifest != nil {
			c.manifest = c.finish.Manifest
		}
	}
	c.finish = nil
	return c
}

func (c *call) end() {
	defer guest.Unlock()
	if c.finish == nil && port.Receive != nil {
		c.send(&abi.Cancel{})
	}
}

var errStalled = errors.New("the plugin stalled: it has not finished, and waits for nothing that will happen")

// run makes the call, and goes on until it finishes.
func (c *call) run(start abi.Named) error {
	c.send(start)
	for moves := 0; c.finish == nil && c.fault == nil; moves++ {
		switch {
		case len(c.agenda) == 0:
			return errStalled
		case moves == maxMoves:
			return fmt.Errorf("the plugin has not finished after %d operations and steps", maxMoves)
		}
		c.next()
	}
	return c.fault
}

// next keeps the earliest appointment.
func (c *call) next() {
	first := c.agenda[0]
	c.agenda, c.Elapsed = c.agenda[1:], first.at
	first.do()
}

func (c *call) after(d time.Duration, do func()) {
	at := c.Elapsed + d
	i := len(c.agenda)
	for i > 0 && c.agenda[i-1].at > at {
		i--
	}
	c.agenda = slices.Insert(c.agenda, i, appointment{at, do})
}

func (c *call) fail(err error) { c.fault = cmp.Or(c.fault, err) }

func (c *call) send(m abi.Named) { c.deliver(abi.Append(nil, c.id, 0, m)) }

func (c *call) deliver(messages []byte, err error) {
	if c.fail(err); err != nil || c.finish != nil {
		return
	}
	port.Receive(string(messages))
	submitted := c.submitted
	c.submitted = nil
	for _, batch := range submitted {
		c.fail(c.read(batch))
	}
}

// read obeys a batch's commands, and plans its operations.
func (c *call) read(batch string) error {
	var ids []int
	var ops []abi.Op
	var wait time.Duration
	for batch != "" {
		e, m, rest, err := decode(batch)
		if err != nil {
			return err
		}
		op, isOp := m.(abi.Op)
		if batch = rest; !isOp {
			c.obey(m)
			continue
		}
		switch op := op.(type) {
		case *abi.Sleep:
			wait += op.For
		case *abi.RunHandler:
			wait += c.rollout.handlerTime(op)
		}
		ids, ops = append(ids, e.Op), append(ops, op)
	}
	if len(ops) > 0 {
		c.after(wait, func() { c.deliver(c.reply(ids, ops)) })
	}
	return nil
}

func (c *call) obey(m abi.Named) {
	switch m := m.(type) {
	case *abi.Finish:
		c.finish = m
	case *abi.Log:
		c.Log = append(c.Log, m.Text)
	case *abi.Status:
		c.Log = append(c.Log, m.Text)
	default:
		c.fail(c.rollout.obey(m))
	}
}

func (c *call) reply(ids []int, ops []abi.Op) (replies []byte, err error) {
	for i, op := range ops {
		c.Ops = append(c.Ops, op)
		op.Result().Err = c.perform(op)
		if replies, err = abi.AppendReply(replies, c.id, ids[i], op); err != nil {
			return nil, err
		}
	}
	return replies, c.fault
}

func (c *call) help(request []byte) string {
	_, m, _, err := decode(string(request))
	op, ok := m.(abi.Op)
	if !ok {
		panic(err) // the guest is waiting in this very call, and reports it as its own
	}
	op.Result().Err = c.perform(op)
	reply, err := abi.AppendReply(nil, 0, 0, op)
	if err != nil {
		panic(err)
	}
	return string(reply)
}

func decode(data string) (e abi.Envelope, m abi.Named, rest string, err error) {
	if e, rest, err = abi.Next(data); err != nil {
		return e, nil, "", err
	}
	if create := messages[e.Name]; create != nil {
		m = create()
		return e, m, rest, e.Read(m)
	}
	return e, nil, "", fmt.Errorf("the fake host does not know the message %q", e.Name)
}

func (c *call) keep(v any) abi.Handle {
	handle := abi.Handle(len(c.handles) + 1)
	c.handles[handle] = v
	return handle
}

// resolve replaces each handle in a result by its text.
func (c *call) resolve(v any) any {
	switch v := v.(type) {
	case abi.Handle:
		return c.handles[v]
	case []any:
		for i := range v {
			v[i] = c.resolve(v[i])
		}
	case abi.Dict:
		for i := range v {
			v[i].Value = c.resolve(v[i].Value)
		}
	}
	return v
}
