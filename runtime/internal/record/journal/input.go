package journal

import (
	"context"
	"sync"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/base/secret"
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
	secret bool // the task had read one, perhaps by this
}

// inputs are those of one task, or of a host between its tasks.
type inputs struct {
	past *past // nil if there is none

	mu     sync.Mutex
	counts map[inputKey]int
	fresh  []input // not written yet
}

// read answers from the past if it can, and otherwise asks outside.
func (in *inputs) read(ctx context.Context, k inputKey, read func() (any, error)) (any, error) {
	k.count = in.count(k)
	if known, ok := in.past.input(k); ok {
		if known.secret {
			secret.Touch(ctx)
		}
		return known.value, nil
	}
	v, err := read()
	if err == nil {
		in.add(input{k, v, secret.Touched(ctx)})
	}
	return v, err
}

// count returns how often k was asked for before.
func (in *inputs) count(k inputKey) int {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.counts == nil {
		in.counts = map[inputKey]int{}
	}
	in.counts[k]++
	return in.counts[k] - 1
}

func (in *inputs) add(fresh input) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.fresh = append(in.fresh, fresh)
}

func (in *inputs) take() []input {
	in.mu.Lock()
	defer in.mu.Unlock()
	fresh := in.fresh
	in.fresh = nil
	return fresh
}

// inputFields returns those of an input's record. They are nil if it is too large, is
// not plain data, or cannot be sealed.
func (w *Writer) inputFields(in input) line {
	if w.box == nil {
		return nil
	}
	encoded, ok := encodeValue(in.value)
	if !ok || len(encoded) > maxValue {
		return nil
	}
	return line{}.count("item", in.item).text("name", in.name).number("args", int64(in.args)).count("count", in.count).
		flag("secret", in.secret).json("value", encoded)
}

// An itemContext is the context of a task, or of one item of its loop.
type itemContext struct {
	context.Context
	entry *entry
	item  int
}

func (t *itemContext) Value(key any) any {
	if _, ok := key.(outside.RecorderKey); ok {
		return t
	}
	return t.Context.Value(key)
}

// Depend is for [outside.Depend].
func (t *itemContext) Depend(on outside.Source) { t.entry.depend(t.entry.track.w, t.item, on) }

// Input implements [outside.Recorder]. What it reads is written with the next action, or at
// the task's end.
func (t *itemContext) Input(ctx context.Context, name string, args any, read func() (any, error)) (any, error) {
	return t.entry.read(ctx, inputKey{item: t.item, name: name, args: digestBasis.With(args).short()}, read)
}

// between records what is read outside tasks: by one host, or by the play itself.
type between struct {
	inputs
	w   *Writer
	key key
}

// between returns the context for what a host evaluates outside the current play's
// tasks. Without a host, it is for the play's own keywords and prompts.
func (w *Writer) between(ctx context.Context, host string) context.Context {
	b := &between{w: w, key: key{play: w.play, host: host}}
	b.past = w.past.find(b.key)
	if w.rehearsal && b.past == nil {
		b.past = w.past.add(b.key)
	} else if w.rehearsal {
		if changed := w.changedSources(b.past); changed != nil {
			_ = w.past.refuse(problem.New("cannot resume: play %d used %s, which has changed since", w.play, firstOf(changed))) // the rehearsal ends with it
		}
	}
	return context.WithValue(secret.Watch(ctx), outside.RecorderKey{}, b)
}

// Depend is for [outside.Depend].
func (b *between) Depend(on outside.Source) {
	b.depend(b.w, 0, on)
	b.write()
}

// Input implements [outside.Recorder].
func (b *between) Input(ctx context.Context, name string, args any, read func() (any, error)) (any, error) {
	defer b.write()
	return b.read(ctx, inputKey{name: name, args: digestBasis.With(args).short()}, read)
}

func (b *between) write() {
	for _, in := range b.take() {
		if b.w.rehearsal {
			// The segment that follows must not ask the operator again.
			b.past.remember(in)
		}
		b.w.writeBetween(looseInput{b.key, in})
	}
}

// A looseInput is one that was read outside any task.
type looseInput struct {
	of key
	input
}

func (w *Writer) writeBetween(in looseInput) {
	fields := w.inputFields(in.input)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.rehearsal {
		w.learnt = append(w.learnt, in)
	} else if fields != nil {
		w.keepSecrets()
		w.put(w.buffer.begin(isInput).count("play", in.of.play).text("host", in.of.host), fields, false)
	}
}
