package sandbox

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/drover-run/drover/hostfuncs/internal/rule"
	"github.com/drover-run/drover/sdk/abi"
)

// Limits on one entry into a guest. It may also submit [abi.MaxBytes] in all.
const (
	maxSubmits = 1 << 20
	maxPrinted = 64 << 10 // the rest is dropped
)

// briefCopy is the most bytes that an import copies without a look at the clock.
const briefCopy = 1 << 10

var errClosed = errors.New("it has been closed")

// ErrAnotherCall marks the error of a delivery to a guest that was already gone.
var ErrAnotherCall = errors.New("during another call")

// An Instance is a running guest. Goroutines may share it, and take turns.
type Instance struct {
	program *Program
	ctx     context.Context // leads the imports back here
	inside  atomic.Int32    // goroutines in Deliver
	dead    atomic.Bool

	mu        sync.Mutex
	memory    *memory
	module    api.Module
	receive   api.Function
	stack     [1]uint64
	fault     error
	deadline  time.Time
	pending   []byte // what the input import copies
	output    Output
	submitted int // bytes
}

// Output is what a guest produced during one entry.
type Output struct {
	Batches []string // one for each submit
	Printed []byte   // on its standard output and error
}

type instanceKey struct{}

// A violation is the panic by which an import stops a guest.
type violation struct{ error }

// Instantiate starts a guest.
func (p *Program) Instantiate() (*Instance, error) {
	mem, err := reserve(p.Memory)
	if err != nil {
		return nil, fmt.Errorf("its memory cannot be reserved: %w", err)
	}
	in := &Instance{program: p, memory: mem}
	in.ctx = context.WithValue(context.Background(), instanceKey{}, in)
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions("_initialize").
		WithStdout((*printer)(in)).WithStderr((*printer)(in)).
		WithSysNanotime().WithRandSource(rand.Reader).
		// A Go guest's collector is slow, and its heap small.
		WithEnv("GOGC", "200").WithEnv("GOMEMLIMIT", strconv.Itoa(p.Memory/2))
	err = in.enter(func() (err error) {
		in.module, err = p.runtime.InstantiateModule(experimental.WithMemoryAllocator(in.ctx, mem), p.compiled, withCoverage(config))
		if err == nil && in.module.IsClosed() {
			return errors.New("it exited")
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("while starting, %w", err)
	}
	in.receive = in.module.ExportedFunction(abi.Export)
	return in, nil
}

// Deliver hands messages to the guest, and returns when it does. After an error
// the instance is gone: a guest that was stopped halfway cannot be trusted again.
func (in *Instance) Deliver(messages []byte) (Output, error) {
	in.inside.Add(1)
	defer in.inside.Add(-1)
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.fault != nil {
		return Output{}, fmt.Errorf("%w, %w", ErrAnotherCall, in.fault)
	}
	in.pending, in.output, in.submitted = messages, Output{}, 0
	in.stack[0] = uint64(len(messages))
	err := in.enter(func() error { return in.receive.CallWithStack(in.ctx, in.stack[:]) })
	output := in.output
	in.pending, in.output = nil, Output{}
	return output, err
}

func (in *Instance) enter(run func() error) error {
	in.deadline = time.Time{}
	err := run()
	if err != nil {
		err = in.explain(err)
		in.end(err)
	}
	return err
}

// checkClock stops a guest that is late. The meter calls it within microseconds, and
// so does every import that can take longer. The first call starts the clock, so a
// short entry never reads it.
func (in *Instance) checkClock() {
	switch {
	case in.program.Time == 0:
	case in.deadline.IsZero():
		in.deadline = time.Now().Add(in.program.Time)
	case time.Until(in.deadline) <= 0:
		panic(violation{rule.Time.Errorf("it ran for %v without returning, which is the limit", in.program.Time)})
	}
}

func (in *Instance) explain(err error) error {
	if v, ok := errors.AsType[violation](err); ok {
		return v.error
	}
	cause, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "wasm error: "), "\n")
	// A runtime's last words are a paragraph of cause, and then a stack trace.
	if words, _, _ := strings.Cut(strings.TrimSpace(string(in.output.Printed)), "\n\n"); words != "" {
		cause += ", after printing: " + words[max(0, len(words)-1000):]
	}
	if in.memory.exhausted {
		return rule.Limits.Errorf("it crashed with its memory near the limit of %d MiB: %s", in.program.Memory>>20, cause)
	}
	return rule.NoCrash.Errorf("it crashed: %s", cause)
}

// Close ends the guest. Calls that are in flight on it fail with cause.
func (in *Instance) Close(cause error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.end(cause)
}

func (in *Instance) end(cause error) {
	if in.fault != nil {
		return
	}
	in.fault = cause
	in.dead.Store(true)
	if in.receive != nil {
		_ = in.module.Close(in.ctx) // it holds no file that could fail to close
	}
	_ = in.memory.release() // which fails only for a range that was never mapped
}

func (in *Instance) input(mem api.Memory, stack []uint64) {
	if len(in.pending) > briefCopy {
		in.checkClock()
	}
	copy(view(mem, stack[0], uint64(len(in.pending))), in.pending)
}

func (in *Instance) submit(mem api.Memory, stack []uint64) {
	if uint32(stack[1]) > briefCopy {
		in.checkClock()
	}
	if uint32(stack[1]) == tick {
		return
	}
	batch := view(mem, stack[0], stack[1])
	if in.submitted += len(batch); in.submitted > abi.MaxBytes || len(in.output.Batches) == maxSubmits {
		panic(violation{rule.Limits.Errorf("it submitted more than %d MiB or %d times without returning, which is the limit", abi.MaxBytes>>20, maxSubmits)})
	}
	in.output.Batches = append(in.output.Batches, string(batch))
}

func (in *Instance) helper(mem api.Memory, stack []uint64) {
	in.checkClock()
	ctx := in.ctx
	if in.program.Time > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, in.deadline)
		defer cancel()
	}
	reply, err := in.program.Helper(ctx, string(view(mem, stack[0], stack[1])))
	if err != nil {
		panic(violation{rule.Encoding.Mark(err)})
	}
	in.checkClock()
	in.pending, stack[0] = reply, uint64(len(reply))
}

func view(mem api.Memory, pointer, size uint64) []byte {
	bytes, ok := mem.Read(uint32(pointer), uint32(size))
	if !ok {
		panic(violation{rule.Pointers.Errorf("it passed %d bytes at %#x, which is outside its memory", uint32(size), uint32(pointer))})
	}
	return bytes
}

// A printer is an instance as its guest's standard output.
type printer Instance

func (p *printer) Write(text []byte) (int, error) {
	p.output.Printed = append(p.output.Printed, text[:min(len(text), maxPrinted-len(p.output.Printed))]...)
	return len(text), nil
}
