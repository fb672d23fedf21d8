package outside

import (
	"context"
	"sync/atomic"
)

type chanceKey struct{}

// WatchChance returns a context of which [Chanced] can tell.
func WatchChance(ctx context.Context) context.Context {
	return context.WithValue(ctx, chanceKey{}, new(atomic.Bool))
}

// Chance notes that something was drawn at random, which another run would draw differently.
func Chance(ctx context.Context) {
	Meet(ctx, Doubt{Guessed, "chance"})
	if drawn, ok := ctx.Value(chanceKey{}).(*atomic.Bool); ok {
		drawn.Store(true)
	}
}

// Chanced reports whether [Chance] was called since [WatchChance].
func Chanced(ctx context.Context) bool {
	drawn, ok := ctx.Value(chanceKey{}).(*atomic.Bool)
	return ok && drawn.Load()
}
