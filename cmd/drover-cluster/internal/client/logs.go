package client

import (
	"context"
	"errors"
	"io"
	"iter"
	"time"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/runtime"
)

// An Entry is one thing that a slice's run has printed, such as a task's result on a host.
type Entry struct {
	Slice  int
	Time   time.Time
	Play   string
	Task   string // "" if it is about no task
	Host   string // likewise
	Status string // "ok", "changed", "skipped", "failed", "unreachable", or "" if it is no result
	// Text is as a local run would print it, without colour. Secrets are masked.
	Text string
}

// Logs yields a launch's entries from the first. With follow, it goes on until the launch has
// closed. An error ends it, and may be a [Refusal].
func (c *Client) Logs(ctx context.Context, r *launch.Record, follow bool) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) { yield(Entry{}, errors.ErrUnsupported) }
}

// Report writes the HTML report of all a launch's slices.
func (c *Client) Report(ctx context.Context, r *launch.Record, w io.Writer) error {
	return errors.ErrUnsupported
}

// Review returns the plans of a launch's slices as one, or nil if it has made none.
func (c *Client) Review(ctx context.Context, r *launch.Record) (*runtime.Review, error) {
	return nil, errors.ErrUnsupported
}
