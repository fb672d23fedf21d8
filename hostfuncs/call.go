package hostfuncs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/drover-run/drover/hostfuncs/internal/rule"
	"github.com/drover-run/drover/hostfuncs/internal/sandbox"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// Limits on one call. A strategy gets the last two again for every hundred hosts.
const (
	maxInFlight   = 100_000          // operations
	maxWeight     = 2 * abi.MaxBytes // of those
	maxLogLength  = 4 << 10
	maxOperations = 1_000_000
	maxLogLines   = 10_000
)

// lastID numbers calls and handles, so that no two are ever alike.
var lastID atomic.Int64

// A call is one use of a plugin, from the host's first message to the guest's
// last. One goroutine owns it. Batches in flight on others touch only its holdings.
type call struct {
	plugin   *plugin
	instance *sandbox.Instance
	id       int
	holdings

	task          *Task             // an action's
	reconnects    bool              // its declaration says so
	unreachable   error             // the last such error that it was told of, under holdings' lock
	rollout       *Rollout          // a strategy's
	dialer        *transport.Dialer // a connection's
	server        *server           // a connection's
	feed          *Feed             // a callback's
	quiet         bool              // what it logs is not to be shown
	withheld      *[]logLine        // if set, what it logs waits here
	masked        []string          // secrets that it must not repeat
	check, warned bool              // it is in check mode, and the operator has been told of a refusal

	allowance                              int // times the limits on a whole call
	operations, inFlight, weight, logLines int
	deliveries                             int
	finish                                 *abi.Finish
}

func newCall(p *plugin, in *sandbox.Instance) *call {
	return &call{plugin: p, instance: in, id: int(lastID.Add(1)), allowance: 1}
}

// A fatal error ends the call. Any other, from an operation, goes to the guest.
type fatal struct{ error }

func (f fatal) Unwrap() error { return f.error }

// broke reports that the guest broke a rule of the ABI. Its instance goes, since
// it has shown that it cannot be relied on.
func (c *call) broke(r rule.Rule, format string, args ...any) error {
	err := r.Errorf(format, args...)
	c.instance.Close(err)
	return c.failed(err)
}

func (c *call) failed(err error) error {
	if masked := c.mask(err.Error()); masked != err.Error() {
		err = rule.Of(err).Mark(errors.New(masked))
	}
	return fatal{&problem.Failure{Of: fmt.Sprint(c.plugin), Err: err}}
}

// buffers hold messages on their way to a guest. A larger message gets its own.
var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

const bufferSize = 4 << 10

// send is deliver for one message.
func (c *call) send(ctx context.Context, m abi.Named) ([]*batch, error) {
	buffer := buffers.Get().(*[bufferSize]byte)
	defer buffers.Put(buffer)
	message, err := abi.Append(buffer[:0], c.id, 0, m)
	if err != nil {
		return nil, err
	}
	return c.deliver(ctx, message)
}

// deliver runs the guest on messages. It acts on those of the guest's that need
// no reply, and returns the operations still to perform.
func (c *call) deliver(ctx context.Context, messages []byte) (batches []*batch, err error) {
	if len(messages) > abi.MaxBytes {
		return nil, c.failed(fmt.Errorf("a message to it would be larger than %d MiB, which is the limit", abi.MaxBytes>>20))
	}
	if c.deliveries++; c.deliveries == 2 && c.plugin.module.options.Probe {
		if err := c.probe(); err != nil {
			return nil, err
		}
	}
	output, err := c.instance.Deliver(messages)
	if err != nil {
		return nil, c.failed(err)
	}
	for line := range strings.Lines(string(output.Printed)) {
		if err := c.log(abi.Detail, strings.TrimSuffix(line, "\n")); err != nil {
			return nil, err
		}
	}
	for _, submitted := range output.Batches {
		b, err := c.read(ctx, submitted)
		if err != nil {
			return nil, err
		}
		if b != nil {
			batches = append(batches, b)
		}
	}
	if c.finish != nil && c.finish.Err == nil && len(batches) > 0 {
		return nil, c.broke(rule.Finish, "it finished without waiting for the operations that it had just submitted")
	}
	return batches, nil
}

// read obeys the commands of one submit, and returns its operations, if any.
func (c *call) read(ctx context.Context, submitted string) (b *batch, _ error) {
	for submitted != "" {
		e, rest, err := abi.Next(submitted)
		switch {
		case err != nil:
			err = c.broke(rule.Encoding, "it submitted a %w", err)
		case e.Call != c.id:
			err = c.broke(rule.OwnCall, "it submitted %.64q for another call than the one that it was answering", e.Name)
		case c.finish != nil:
			err = c.broke(rule.Finish, "it submitted %.64q after it had finished", e.Name)
		case c.plugin.kind == "module" && len(submitted) > maxManifest:
			err = c.broke(rule.Limits, "its manifest is larger than %d MiB, which is the limit", maxManifest>>20)
		case e.Op == 0:
			err = c.obey(e)
		default:
			if b == nil {
				b = &batch{call: c}
			}
			err = b.add(ctx, e)
		}
		if err != nil {
			return nil, err
		}
		submitted = rest
	}
	return b, nil
}

// once makes a call that must finish before the guest returns.
func (c *call) once(start abi.Named) (*abi.Finish, error) {
	if _, err := c.send(context.Background(), start); err != nil {
		return nil, err
	}
	if c.finish == nil {
		return nil, c.broke(rule.Finish, "it returned from %q without finishing", start.MessageName())
	}
	return c.finish, nil
}

// run makes a call, and performs its operations until it finishes.
func (c *call) run(ctx context.Context, start abi.Named) (*abi.Finish, error) {
	ctx, cancel := context.WithCancel(ctx)
	var workers sync.WaitGroup
	defer c.abandon()
	defer workers.Wait()
	defer cancel()

	performed, running := make(chan *batch), 0
	batches, err := c.send(ctx, start)
	for err == nil && c.finish == nil {
		var b *batch
		switch {
		case running+len(batches) == 0:
			return nil, c.broke(rule.Finish, "it returned without finishing, and with no operation pending")
		case running == 0 && len(batches) == 1, // nearly always, and it needs no goroutine
			c.task != nil && c.simulation() != nil:
			b, batches = batches[0].perform(ctx), batches[1:]
		default:
			for _, started := range batches {
				workers.Go(func() {
					select {
					case performed <- started.perform(ctx):
					case <-ctx.Done():
					}
				})
			}
			running, batches = running+len(batches)-1, nil
			select {
			case b = <-performed:
			case <-ctx.Done():
			}
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		var more []*batch
		more, err = b.reply(ctx)
		batches = append(batches, more...)
	}
	return c.finish, err
}

// abandon tells the guest to forget the call, unless it has finished.
func (c *call) abandon() {
	if c.finish == nil {
		c.finish = &abi.Finish{}
		message, _ := abi.Append(nil, c.id, 0, &abi.Cancel{})
		_, _ = c.instance.Deliver(message) // whatever it says now comes too late
	}
}

type logLine struct {
	level abi.Level
	text  string
}

func (c *call) log(level abi.Level, text string) error {
	if err := c.spendLine(); err != nil || c.quiet || c.task != nil && c.task.NoLog {
		return err
	}
	line := logLine{cmp.Or(level, abi.Detail), c.line(text)}
	if c.withheld != nil {
		*c.withheld = append(*c.withheld, line)
	} else {
		c.show(line)
	}
	return nil
}

func (c *call) show(lines ...logLine) {
	for _, line := range lines {
		c.plugin.module.options.Log(line.level, abi.ShortName(c.plugin.name), line.text)
	}
}

func (c *call) spendLine() error {
	if c.logLines++; c.logLines > c.allowance*maxLogLines {
		return c.broke(rule.Limits, "it logged more than %d lines in one call, which is the limit", c.allowance*maxLogLines)
	}
	return nil
}

// line makes a guest's text fit to show.
func (c *call) line(text string) string {
	text = c.mask(text)
	if mask := c.plugin.module.options.Mask; mask != nil && len(text) > maxLogLength {
		text = mask(text) // nobody could recognise the part of a secret that a cut leaves
	}
	if len(text) > maxLogLength {
		text = text[:maxLogLength] + "…"
	}
	return strings.Clone(text)
}

func (c *call) mask(text string) string {
	for _, secret := range c.masked {
		text = strings.ReplaceAll(text, secret, "********")
	}
	return text
}

func init() {
	command(nil, func(c *call, m *abi.Log) error { return c.log(m.Level, m.Text) })
	command(nil, func(c *call, m *abi.Finish) error {
		c.finish = m
		return nil
	})
}
