// Package secret keeps vault values and passwords out of what a run shows and
// reports. It has two means, since an encoding defeats the first:
//
//   - A [Set] knows their texts, and masks them wherever they appear.
//   - A context from [Watch] notes that an evaluation read one, whatever became of it.
package secret

import (
	"context"
	"sync/atomic"
)

type watch struct {
	context.Context
	read atomic.Bool
}

type watchKey struct{}

func (w *watch) Value(key any) any {
	if _, ok := key.(watchKey); ok {
		return w
	}
	return w.Context.Value(key)
}

// Watch returns a context for [Touch] and [Touched]. A watch around it sees nothing
// of what happens under it.
func Watch(ctx context.Context) context.Context { return &watch{Context: ctx} }

// Touch notes that a secret, or something made from one, was read.
func Touch(ctx context.Context) {
	if w, ok := ctx.Value(watchKey{}).(*watch); ok {
		w.read.Store(true)
	}
}

// Touched reports whether [Touch] was called since the nearest [Watch].
func Touched(ctx context.Context) bool {
	w, ok := ctx.Value(watchKey{}).(*watch)
	return ok && w.read.Load()
}

type noLogKey struct{}

// NoLog returns the context of a task whose values nobody may see.
func NoLog(ctx context.Context) context.Context { return context.WithValue(ctx, noLogKey{}, true) }

// Hidden reports whether ctx comes from [NoLog].
func Hidden(ctx context.Context) bool { return ctx.Value(noLogKey{}) != nil }
