package web

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const forever = time.Duration(math.MaxInt64)

// A memo keeps the latest results of slow work. Requests for one key share one call, which
// goes on if they leave. An error is not kept.
type memo[K comparable, V any] struct {
	life   context.Context
	maxAge time.Duration

	mu    sync.Mutex
	calls *simplelru.LRU[K, *call[V]]
}

type call[V any] struct {
	done  chan struct{}
	value V
	err   error
	ended time.Time // under the memo's lock
}

func newMemo[K comparable, V any](life context.Context, size int, maxAge time.Duration) *memo[K, V] {
	calls, _ := simplelru.NewLRU[K, *call[V]](size, nil) // it refuses only a size below 1
	return &memo[K, V]{life: life, maxAge: maxAge, calls: calls}
}

func (m *memo[K, V]) get(ctx context.Context, key K, work func(context.Context) (V, error)) (none V, _ error) {
	m.mu.Lock()
	c, ok := m.calls.Get(key)
	if !ok || !c.ended.IsZero() && (c.err != nil || time.Since(c.ended) > m.maxAge) {
		c = &call[V]{done: make(chan struct{})}
		m.calls.Add(key, c)
		go m.run(c, work)
	}
	m.mu.Unlock()
	select {
	case <-c.done:
		return c.value, c.err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

func (m *memo[K, V]) run(c *call[V], work func(context.Context) (V, error)) {
	ctx, cancel := context.WithTimeout(m.life, patience)
	defer cancel()
	c.value, c.err = work(ctx)
	m.mu.Lock()
	defer m.mu.Unlock()
	c.ended = time.Now()
	close(c.done)
}
