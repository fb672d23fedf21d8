package store

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
)

// Options say what a stream is, and who may read it.
type Options struct {
	Launch launch.Run
	Name   string
	// Readers can open it with their private keys, if those are Ed25519 or RSA keys. The
	// first come first.
	Readers   []ssh.PublicKey
	LaunchKey LaunchKey // may be nil
	// Every is how long what was written may wait for a page to fill.
	Every time.Duration
}

// pageCost is about what Temporal's events add to each page.
const pageCost = 512

// A Writer stores one stream. Writing never waits for Temporal: pages are held in memory
// until they are sent, so the caller must bound the [Writer.Size].
type Writer struct {
	stream
	sender sender
	wake   chan struct{}
	stop   context.CancelFunc
	done   chan struct{} // nothing more will be sent

	mu       sync.Mutex
	unpacked []byte
	unsent   []signal // compressed
	pages    uint32
	size     int
	closed   bool
	sent     int   // pages
	fault    error // of the last try to send one
}

// Create begins a stream. Nothing reaches Temporal unless something is written.
func Create(ctx context.Context, c *launch.Cluster, o Options) (*Writer, error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	key := make([]byte, keySize)
	_, _ = rand.Read(key) // it never fails
	box, err1 := newBox(key)
	sealed, err2 := sealKey(key, o.Readers, o.LaunchKey)
	text, err3 := json.Marshal(sealed)
	if err := errors.Join(err1, err2, err3); err != nil {
		return nil, err
	}
	w := &Writer{stream: stream{o.Launch, o.Name, public}, wake: make(chan struct{}, 1), done: make(chan struct{})}
	w.sender = sender{stream: w.stream, cluster: c, private: private, box: box, keys: text}
	ctx, w.stop = context.WithCancel(ctx)
	go w.work(ctx, o.Every)
	return w, nil
}

// Ref returns the stream's reference.
func (w *Writer) Ref() string { return hex.EncodeToString(w.public) }

// Size returns what the stream takes in Temporal, but for the last megabyte written.
func (w *Writer) Size() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.size
}

// Add appends data to the stream.
func (w *Writer) Add(data []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.unpacked = append(w.unpacked, data...); len(w.unpacked) >= maxChunk {
		w.pack()
	}
}

// pack makes pages of all that was written.
func (w *Writer) pack() {
	for rest, n := w.unpacked, maxChunk; len(rest) > 0; {
		n = min(n, len(rest))
		page := compressor().EncodeAll(rest[:n], nil)
		if len(page) > maxPage {
			n = int(float64(n) * 0.9 * maxPage / float64(len(page)))
			continue
		}
		w.queue(page)
		rest = rest[n:]
	}
	w.unpacked = w.unpacked[:0]
}

func (w *Writer) queue(page []byte) {
	w.unsent = append(w.unsent, signal{pageKind, w.pages, bytes.Clone(page)}) // without the room that the compressor left
	w.pages, w.size = w.pages+1, w.size+len(page)+pageCost
	w.rouse()
}

func (w *Writer) rouse() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// Close ends the stream, and returns when all of it is stored. It gives up when ctx ends,
// or when Temporal has taken no page for as long as patience.
func (w *Writer) Close(ctx context.Context, patience time.Duration) error {
	defer func() {
		w.stop()
		<-w.done
	}()
	w.mu.Lock()
	before := w.pages
	if w.pack(); w.pages > 0 && !w.closed {
		if w.pages == before { // any other may be on its way
			w.queue(nil)
		}
		w.unsent[len(w.unsent)-1].kind = lastKind
	}
	w.closed = true
	w.rouse()
	w.mu.Unlock()

	for sent := -1; ; {
		var gaveUp error
		select {
		case <-w.done:
			gaveUp = context.Canceled
		case <-ctx.Done():
			gaveUp = context.Cause(ctx)
		case <-time.After(patience / 2):
		}
		w.mu.Lock()
		left, stuck, fault := len(w.unsent), w.sent == sent, w.fault
		sent = w.sent
		w.mu.Unlock()
		switch {
		case left == 0:
			return nil
		case stuck || gaveUp != nil:
			return fmt.Errorf("Temporal has not taken %d of its %d pages: %w", left, sent+left, cmp.Or(fault, gaveUp, context.DeadlineExceeded)) //nolint:staticcheck // it is a name
		}
	}
}

// work sends pages in order, and tries each until it has arrived.
func (w *Writer) work(ctx context.Context, every time.Duration) {
	defer close(w.done)
	for tick := time.Tick(every); ; {
		w.mu.Lock()
		var page signal
		if len(w.unsent) > 0 {
			page = w.unsent[0]
		}
		closed := w.closed
		w.mu.Unlock()

		switch {
		case page.kind != 0:
			if !w.try(ctx, page) {
				return
			}
		case closed:
			return
		default:
			select {
			case <-ctx.Done():
				return
			case <-w.wake:
			case <-tick:
				w.mu.Lock()
				w.pack()
				w.mu.Unlock()
			}
		}
	}
}

// try sends the first unsent page, and reports whether there is any use in going on.
func (w *Writer) try(ctx context.Context, page signal) bool {
	err := w.sender.send(ctx, page)
	w.mu.Lock()
	if w.fault = err; err == nil {
		w.unsent[0] = signal{}
		w.unsent, w.sent = w.unsent[1:], w.sent+1
	}
	w.mu.Unlock()
	if err != nil {
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
	return ctx.Err() == nil
}
