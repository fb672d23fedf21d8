// Package sshconn logs in to SSH servers as OpenSSH's client would: with its
// configuration, keys, agent, known hosts and proxies.
//
// Make one [Network], then a [Client] for each target. A Client connects at its
// first use, and again after its connection is lost. Goroutines may share both.
package sshconn

import (
	"context"
	"errors"
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/crypto/ssh/agent"
)

// A Network holds what connections share.
type Network struct {
	ask        func(ctx context.Context, question string, echo bool) (string, error)
	asking     sync.Mutex
	handshakes atomic.Int64
	pace       chan struct{}

	configs   memo[[]directive]
	hostFiles memo[*hostFile]
	keys      memo[*keyFile]
	agents    memo[agent.Agent]
	bastions  memo[*Client]
	servers   memo[chan struct{}]

	mu      sync.Mutex
	closers []io.Closer
}

var errNobody = errors.New("there is nobody to ask")

// NewNetwork returns a Network that puts its questions to ask, which may be nil.
func NewNetwork(ask func(ctx context.Context, question string, echo bool) (string, error)) *Network {
	if ask == nil {
		ask = func(context.Context, string, bool) (string, error) { return "", errNobody }
	}
	// Too many handshakes at once all run out of time together.
	return &Network{ask: ask, pace: make(chan struct{}, max(64, 16*runtime.GOMAXPROCS(0)))}
}

// Handshakes counts the logins so far, those to bastions too.
func (n *Network) Handshakes() int { return int(n.handshakes.Load()) }

func (n *Network) onClose(c io.Closer) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.closers = append(n.closers, c)
}

// Close ends the connections to bastions and agents.
func (n *Network) Close() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, c := range n.closers {
		c.Close()
	}
	n.closers = nil
}

// A memo makes each of its values once.
type memo[T any] struct{ values sync.Map }

func (m *memo[T]) get(key string, create func() (T, error)) (T, error) {
	value, ok := m.values.Load(key)
	if !ok {
		value, _ = m.values.LoadOrStore(key, sync.OnceValues(create))
	}
	return value.(func() (T, error))()
}
