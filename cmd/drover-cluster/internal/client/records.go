package client

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"
	"time"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/store"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime"
)

// A Source is the attempt at a slice that wrote a log.
type Source struct {
	Attempt int // its index in the launch's Attempts
	Slice   int
	Title   string // such as "slice 2/3 on a, run 2"
}

// A Logged is one record of a launch's logs.
type Logged struct {
	Source
	runtime.Record
}

// Records yields the records of a launch's attempts, one attempt after another. With follow
// it goes on until the launch has closed, and yields those of running attempts as they
// come. What is missing is told by a record's Gap. An error ends it, and may be a [Refusal].
func (c *Client) Records(ctx context.Context, r *launch.Record, follow bool) iter.Seq2[Logged, error] {
	return func(yield func(Logged, error) bool) {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		r, shelf, err := c.openLogs(ctx, r.Run)
		emit := func(l Logged) bool { return yield(l, nil) }
		switch {
		case err != nil:
		case follow && r.Open():
			err = c.follow(ctx, r, shelf, emit)
		default:
			for i := 0; i < len(r.Attempts) && err == nil; i++ {
				err = readLog(ctx, shelf, r, i, emit)
			}
		}
		if err != nil && !errors.Is(err, errEnough) {
			yield(Logged{}, explain("the log of "+r.ID, cmp.Or(ctx.Err(), err)))
		}
	}
}

var errEnough = errors.New("no more records are wanted")

// openLogs reads a launch anew, since only heartbeats name the logs of running slices.
// It returns a record even with an error.
func (c *Client) openLogs(ctx context.Context, run launch.Run) (*launch.Record, *store.Shelf, error) {
	r, err := c.Cluster.Refresh(ctx, &launch.Record{Run: run})
	if err != nil {
		return &launch.Record{Run: run}, nil, err
	}
	shelf, err := c.shelf(ctx, run)
	return r, shelf, err
}

// shelf opens what a launch has stored with the caller's key, or else asks a worker, once.
func (c *Client) shelf(ctx context.Context, run launch.Run) (*store.Shelf, error) {
	return store.Open(ctx, c.Cluster, run, store.Access{Private: c.Private, LaunchKey: sync.OnceValues(func() (key store.LaunchKey, err error) {
		err = c.ask(ctx, order.Ask{Launch: run.ID}, &key)
		return key, err
	})})
}

// explain adds what could not be read, and the remedy.
func explain(what string, err error) error {
	const keyFile = "give --key the private file of an Ed25519 or RSA key whose user had a role for the job when it ran, and unset SSH_AUTH_SOCK if it is encrypted"
	if refusal, ok := errors.AsType[Refusal](err); ok {
		return refusal
	}
	switch {
	case errors.Is(err, store.ErrNotSealedTo):
		return Refusal(problem.New("cannot open %s: %w", what, err).
			Fix("%s. For later launches, set key in the workers' file", keyFile).Error())
	case errors.Is(err, ErrNoWorker):
		return problem.New("%s does not open with this key alone, and %w", what, err).Fix("start a worker, or %s", keyFile)
	}
	return fmt.Errorf("cannot read %s: %w", what, err)
}

func sourceOf(r *launch.Record, index int) Source {
	a := r.Attempts[index]
	title := fmt.Sprintf("slice %d/%d", a.Slice, r.Pin().Slices)
	if a.Worker != "" {
		title += " on " + a.Worker
	}
	switch o, _ := r.Signed.Read(); { // it was admitted
	case a.Plan:
		title += ", only planning"
	case r.Pin().Plans():
		title += ", applying"
	case o.Launch != nil && o.Launch.Check:
		title += ", only checking"
	}
	runs := 1
	for _, earlier := range r.Attempts[:index] {
		if earlier.Slice == a.Slice && earlier.Plan == a.Plan && earlier.Fate != launch.Unbegun {
			runs++
		}
	}
	if runs > 1 {
		title += fmt.Sprintf(", run %d", runs)
	}
	return Source{index, a.Slice, title}
}

// readLog emits what one attempt has logged so far.
func readLog(ctx context.Context, shelf *store.Shelf, r *launch.Record, index int, emit func(Logged) bool) error {
	l, err := newLogReader(shelf, r, index, emit)
	if err != nil {
		return err
	}
	return l.finish(ctx, *r.Attempts[index])
}

// A logReader makes records of one attempt's pages.
type logReader struct {
	Source
	pages *store.Reader // nil if it has no log
	emit  func(Logged) bool

	partial []byte    // the start of a record that goes on in the next page
	broken  bool      // the start of that record is missing
	last    time.Time // of the last record
}

func newLogReader(shelf *store.Shelf, r *launch.Record, index int, emit func(Logged) bool) (l *logReader, err error) {
	l = &logReader{Source: sourceOf(r, index), emit: emit, last: r.Started}
	if ref := r.Attempts[index].Log; ref != "" {
		l.pages, err = shelf.Reader(store.Log, ref)
	}
	return l, err
}

// read emits the records that it has not had. With wait, it waits for more.
func (l *logReader) read(ctx context.Context, wait bool) error {
	for page, err := range l.pages.Pages(ctx, wait) {
		if err != nil {
			return err
		}
		if page.Missed > 0 {
			l.partial, l.broken = nil, true
			if err := l.gap(fmt.Sprintf("lacks %d of its pages after %s, which are no longer in Temporal", page.Missed, l.last.UTC().Format(time.RFC3339))); err != nil {
				return err
			}
		}
		for line := range bytes.Lines(page.Data) {
			if err := l.line(line); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *logReader) line(part []byte) error {
	if l.partial = append(l.partial, part...); part[len(part)-1] != '\n' {
		return nil
	}
	record, err := runtime.ParseRecord(l.partial)
	broken := l.broken
	switch l.partial, l.broken = l.partial[:0], false; {
	case err == nil:
		l.last = record.Time
		return l.send(record)
	case broken:
		return nil
	}
	return store.Unreadable{Cause: err}
}

func (l *logReader) send(record runtime.Record) error {
	if !l.emit(Logged{l.Source, record}) {
		return errEnough
	}
	return nil
}

func (l *logReader) gap(text string) error {
	return l.send(runtime.Record{Time: l.last, Gap: "the log of " + l.Title + " " + text})
}

// finish emits the rest of the log, and says so if that is less than an ended attempt should have.
func (l *logReader) finish(ctx context.Context, a launch.Attempt) error {
	if a.Fate == launch.Unbegun {
		return nil
	}
	if l.pages != nil {
		if err := l.read(ctx, false); err != nil {
			return err
		}
	}
	switch {
	case a.Fate == "":
		return nil
	case a.Fate == launch.Lost && l.pages == nil:
		return l.gap("is missing, since the slice was lost")
	case a.Fate == launch.Lost:
		return l.gap("may lack its end, since the slice was lost")
	case l.pages != nil && l.pages.Complete():
		return nil
	case a.Report.Error != "" && len(a.Report.Tallies) == 0 && (l.pages == nil || !l.pages.Begun()): // it never came to run
		return l.send(runtime.Record{Time: l.last, Error: a.Report.Error})
	case l.pages == nil:
		return l.gap("is missing: its worker kept none, as those of earlier releases do")
	}
	return l.gap("lacks its end, which never reached Temporal or is no longer there")
}
