// Package outside lets an expression say what it reads from outside the run: the time,
// chance, a lookup's answer, a file. A recorded run keeps those inputs, and a resumed
// one gets them again. Without a [Recorder] they are simply read.
package outside

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/drover-run/drover/internal/value"
)

// A Recorder sees what expressions read from outside the run, and may answer from
// an earlier one. It travels in a context, under [RecorderKey], since that tells
// which host, task and item is reading.
type Recorder interface {
	Input(ctx context.Context, name string, args any, read func() (any, error)) (any, error)
}

// A Source is a file or folder of the controller's that a run has read, or with a
// Pattern a folder in which it has listed the names that match.
type Source struct{ Path, Pattern string }

// Depend tells the context's [Recorder] that what is being read comes from s.
func Depend(ctx context.Context, s Source) {
	if r, ok := ctx.Value(RecorderKey{}).(interface{ Depend(Source) }); ok {
		r.Depend(s)
	}
}

// RecorderKey is the key of a context's [Recorder].
type RecorderKey struct{}

// Input returns what read finds outside the run. Name and args say what is asked for.
func Input(ctx context.Context, name string, args any, read func() (any, error)) (any, error) {
	if r, ok := ctx.Value(RecorderKey{}).(Recorder); ok {
		return r.Input(ctx, name, args, read)
	}
	return read()
}

type dryKey struct{}

// DryRun returns a context for an evaluation that is no part of the run. All of its inputs
// go to r, and [Unrecorded] does not change that.
func DryRun(ctx context.Context, r Recorder) context.Context {
	return context.WithValue(context.WithValue(ctx, RecorderKey{}, r), dryKey{}, true)
}

// Dry reports whether ctx comes from [DryRun].
func Dry(ctx context.Context) bool { return ctx.Value(dryKey{}) != nil }

// Unrecorded returns a context whose inputs are simply read.
func Unrecorded(ctx context.Context) context.Context {
	if Dry(ctx) {
		return ctx
	}
	return context.WithValue(ctx, RecorderKey{}, nil)
}

// Time reads a clock, as an input.
func Time(ctx context.Context, clock func() time.Time) time.Time {
	Meet(ctx, Doubt{Guessed, "the time"})
	v, _ := Input(ctx, "now", nil, func() (any, error) { return value.Time{At: clock(), Zoned: true}, nil })
	now, _ := v.(value.Time)
	return now.At
}

// Dice returns a source of randomness whose seed, drawn by draw, is an input.
func Dice(ctx context.Context, draw func() uint64) *rand.Rand {
	const words = 4
	Chance(ctx)
	v, _ := Input(ctx, "random", nil, func() (any, error) {
		seed := make([]any, words)
		for i := range seed {
			seed[i] = int(draw())
		}
		return seed, nil
	})
	var seed [8 * words]byte
	if drawn, _ := v.([]any); len(drawn) == words {
		for i := range seed {
			word, _ := drawn[i/8].(int)
			seed[i] = byte(word >> (i % 8 * 8))
		}
	}
	return rand.New(rand.NewChaCha8(seed))
}
