package web

import (
	"errors"
	"strings"
	"testing"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/client"
)

func TestAFeedSaysWhenItIsFull(t *testing.T) {
	megabyte := client.Entry{Text: strings.Repeat("x", 1<<20-entryCost)}
	f := &feed{ended: make(chan struct{})}
	f.end(f.fill(func(yield func(client.Entry, error) bool) {
		for yield(megabyte, nil) {
		}
	}))
	if entries, more, err := f.read(); len(entries) != maxFeed>>20 || more || !errors.Is(err, errFeedFull) {
		t.Errorf("got %d entries, %v, %v", len(entries), more, err)
	}
}
