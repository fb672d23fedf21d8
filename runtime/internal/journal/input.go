package journal

import (
	"context"
	"sync"

	"github.com/drover-run/drover/runtime/internal/secret"
	"github.com/drover-run/drover/runtime/internal/world"
)

// maxValue is the most that is kept of one input or result.
const maxValue = 16 << 20

// An inputKey tells one input from the others of its task, or of its host's play.
type inputKey struct {
	item  int
	name  string
	args  uint32
	count int // of those before it that were the same but for this
}

// An input is a value that was read from outside.
type input struct {
	inputKey
	value  any
	secret bool // so it is not in the file
}

// inputs are those of one task, or of a host between its tasks.
type inputs struct {
	past *past // nil if there is none

	mu     sync.Mutex
	counts map[inputKey]int
	fresh  []input // not written yet
}

// read answers from the past if it can, and otherwise asks outside.
func (in *inputs) read(ctx context.Context, k inputKey, outside func() (any, error)) (any, error) {
	in.mu.Lock()
	if in.counts == nil {
		in.counts = map[inputKey]int{}
	}
	count := in.counts[k]
	in.counts[k]++
	in.mu.Unlock()

	k.count = count
	if known, ok := in.past.input(k); ok {
		if known.secret {
			secret.Touch(ctx)
		}
		return known.value, nil
	}
	v, err := outside()
	if err == nil {
		in.mu.Lock()
		in.fresh = append(in.fresh, input{k, v, secret.Touched(ctx)})
		in.mu.Unlock()
	}
	return v, err
}

func (in *inputs) take() []input {
	in.mu.Lock()
	defer in.mu.Unlock()
	fresh := in.fresh
	in.fresh = nil
	return fresh
}

// storable encodes v, unless it holds a secret, is too large or is not plain data.
func (w *Writer) storable(v any) []byte {
	if _, found := w.secrets.Value(v); found {
		return nil
	}
	if encoded, ok := appendValue(nil, v); ok && len(encoded) <= maxValue {
		return encoded
	}
	return nil
}

func (l line) input(in input, encoded []byte) line {
	return l.count("item", in.item).text("name", in.name).number("args", int64(in.args)).count("count", in.count).json("value", encoded)
}

// A turn is the context of a task, or of one item of its loop.
type turn struct {
	context.Context
	entry *Entry
	item  int
}

func (t *turn) Value(key any) any {
	if _, ok := key.(world.RecorderKey); ok {
		return t
	}
	return t.Context.Value(key)
}

// Input implements [world.Recorder]. What it reads is written only before an
// action or at the task's end, when it is known whether the task is secret.
func (t *turn) Input(ctx context.Context, name string, args any, read func() (any, error)) (any, error) {
	return t.entry.read(ctx, inputKey{item: t.item, name: name, args: digestBasis.With(args).short()}, read)
}

// between records what is read outside tasks: by one host, or by the play itself.
type between struct {
	inputs
	w   *Writer
	key key
}

// Between returns the context for what a host evaluates outside the current play's
// tasks. Without a host, it is for the play's own keywords and prompts.
func (w *Writer) Between(ctx context.Context, host string) context.Context {
	if w == nil {
		return ctx
	}
	b := &between{w: w, key: key{play: w.play, host: host}}
	b.past = w.past.find(b.key)
	if w.rehearsal && b.past == nil {
		b.past = w.past.add(b.key)
	}
	return context.WithValue(secret.Watch(ctx), world.RecorderKey{}, b)
}

// Input implements [world.Recorder].
func (b *between) Input(ctx context.Context, name string, args any, read func() (any, error)) (any, error) {
	v, err := b.read(ctx, inputKey{name: name, args: digestBasis.With(args).short()}, read)
	for _, in := range b.take() {
		b.write(in)
	}
	return v, err
}

func (b *between) write(in input) {
	w := b.w
	var l line
	if !in.secret {
		if encoded := w.storable(in.value); encoded != nil {
			l = l.begin(isInput).count("play", b.key.play).text("host", b.key.host).input(in, encoded).end()
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.rehearsal {
		// The sitting that follows must not ask the operator again.
		b.past.remember(in)
		w.learnt = append(w.learnt, l...)
	} else {
		w.buffer = append(w.buffer, l...)
	}
}
