package sdk

import (
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/sdk/internal/port"
)

// A Call is one use of a plugin, and its way to the host.
//
// It runs as a coroutine: the host's message resumes it, and it yields back when
// it waits. So when the export returns, no plugin code is left runnable.
type Call struct {
	id      int
	lastOp  int
	waiting map[int]abi.Op
	events  []abi.HostEvent // reported to a strategy, and not yet taken
	halted  abi.Halt

	worker    *worker
	cancelled bool
}

var (
	calls   = map[int]*Call{}
	scratch []byte
)

// keptScratch is the largest buffer worth keeping between messages.
const keptScratch = 64 << 10

// hugeMessage is the size of a buffer that is worth collecting at once. A guest's memory
// never shrinks, so the next large text should take its place.
const hugeMessage = 8 << 20

func init() { port.Receive = receive }

func receive(messages string) {
	for messages != "" {
		e, rest, err := abi.Next(messages)
		must(err)
		messages = rest
		switch c := calls[e.Call]; {
		case c == nil:
			begin(e)
		case e.Name == "cancel":
			c.cancelled = true
			c.worker.resume()
		default:
			c.deliver(e)
			c.worker.resume()
		}
	}
}

func begin(e abi.Envelope) {
	c := &Call{id: e.Call}
	if work := handlers[e.Name]; work != nil {
		c.spawn(e, work)
		return
	}
	switch e.Name {
	case "describe":
		c.run(e, func(_ *Call, _ abi.Envelope, f *abi.Finish) { f.Manifest = manifest() })
	case "filter":
		c.run(e, runFilter)
	case "action":
		c.spawn(e, runAction)
	case "strategy":
		c.spawn(e, runStrategy)
	case "connection":
		c.spawn(e, runConnection)
	case "lookup":
		c.spawn(e, runLookup)
	case "inventory":
		c.spawn(e, runInventory)
	case "callback":
		c.spawn(e, runCallback)
	}
}

// A body does the work of one kind of call, and fills in its last message.
type body func(c *Call, start abi.Envelope, f *abi.Finish)

func (c *Call) spawn(start abi.Envelope, work body) {
	w := hire()
	calls[c.id], c.worker, c.waiting = c, w, w.waiting
	w.job = job{c, start, work}
	w.resume()
}

// cancelled is the panic that unwinds a call which the host has given up.
type cancelled struct{}

func (c *Call) run(start abi.Envelope, work body) {
	defer func() {
		switch cause := recover(); cause.(type) {
		case nil, cancelled:
		default:
			c.send(&abi.Finish{Err: &abi.Error{Code: abi.ErrPanic.Code, Message: Sprintf("%v%s", cause, panicSite())}})
		}
	}()
	var f abi.Finish
	work(c, start, &f)
	c.send(&f)
}

// panicSite finds the line that panicked, from within a deferred function.
func panicSite() string {
	var stack [16]uintptr
	frames := runtime.CallersFrames(stack[:runtime.Callers(3, stack[:])])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if !strings.HasPrefix(frame.Function, "runtime.") && !strings.HasPrefix(frame.Function, "internal/") {
			return Sprintf(" (%s:%d)", frame.File, frame.Line)
		}
	}
	return ""
}

func (c *Call) deliver(e abi.Envelope) {
	switch e.Name {
	case abi.Done:
		must(e.ReadReply(c.waiting[e.Op]))
		delete(c.waiting, e.Op)
	case "report":
		var report abi.Report
		must(e.Read(&report))
		c.events, c.halted = append(c.events, report.Events...), report.Halted
	}
}

// park waits for the host's next message to this call.
func (c *Call) park() {
	if !c.cancelled {
		c.worker.yield(struct{}{})
	}
	if c.cancelled {
		panic(cancelled{})
	}
}

func (c *Call) send(m abi.Named) {
	buf, err := abi.Append(scratch[:0], c.id, 0, m)
	must(err)
	port.Submit(buf)
	keep(buf)
}

func keep(buf []byte) {
	switch {
	case cap(buf) <= keptScratch:
		scratch = buf
	case cap(buf) >= hugeMessage:
		runtime.GC()
	}
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// Do performs ops in order, and waits for them. Those on the target share one
// round trip. Each op gets its own result and Err; Do returns the first Err.
//
// An operation that is not granted ends the call, as does a target that cannot
// be reached: then Do does not return.
func (c *Call) Do(ops ...abi.Op) error { return c.Start(ops...).Wait() }

// A Batch is operations that have been started.
type Batch struct {
	call  *Call
	ops   []abi.Op
	first int
}

// Start begins ops as [Call.Do] does, without waiting. Batches run side by side.
func (c *Call) Start(ops ...abi.Op) Batch {
	b := Batch{c, ops, c.lastOp + 1}
	if len(ops) == 0 {
		return b
	}
	buf := scratch[:0]
	for _, op := range ops {
		c.lastOp++
		c.waiting[c.lastOp] = op
		var err error
		buf, err = abi.Append(buf, c.id, c.lastOp, op)
		must(err)
	}
	port.Submit(buf)
	keep(buf)
	return b
}

// Done reports whether the batch has its results. They arrive in order.
func (b Batch) Done() bool {
	return len(b.ops) == 0 || b.call.waiting[b.first+len(b.ops)-1] == nil
}

// Wait waits for the batch, and returns the first of its errors.
func (b Batch) Wait() error {
	for !b.Done() {
		b.call.park()
	}
	for _, op := range b.ops {
		if err := op.Result().Err; err != nil {
			return err
		}
	}
	return nil
}

// WaitAny waits until one of batches is done, and returns its index.
func (c *Call) WaitAny(batches ...Batch) int {
	for {
		if i := slices.IndexFunc(batches, Batch.Done); i >= 0 {
			return i
		}
		c.park()
	}
}

// Sleep waits for d.
func (c *Call) Sleep(d time.Duration) { must(c.Do(&abi.Sleep{For: d})) }

// Now returns the controller's time, in its zone.
func (c *Call) Now() time.Time {
	var now abi.Now
	must(c.Do(&now))
	return now.Time.In(time.FixedZone("", now.Offset))
}

// NowIn returns the time in a zone, such as "Europe/Berlin". Its offset is the one that holds now.
func (c *Call) NowIn(zone string) (time.Time, error) {
	now := abi.Now{Zone: zone}
	err := c.Do(&now)
	if err == nil && now.Abbreviation == "" {
		err = abi.ErrUnknown.Fix("upgrade drover, since this one knows no time zones")
	}
	return now.Time.In(time.FixedZone(now.Abbreviation, now.Offset)), err
}

// Log shows a line, formatted as by [Sprintf], to an operator who passed -v.
func (c *Call) Log(format string, args ...any) {
	c.send(&abi.Log{Level: abi.Detail, Text: Sprintf(format, args...)})
}

// Warn shows the operator a warning. An action should prefer [Result.Warn].
func (c *Call) Warn(format string, args ...any) {
	c.send(&abi.Log{Level: abi.Warning, Text: Sprintf(format, args...)})
}
