package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport/internal/shell"
)

// Limits on one [Hints]. What would pass one gets no answer.
const (
	maxHintedFile    = 256 << 10
	maxHintedEntries = 1000 // of a directory, or of a pattern
	maxHintedBytes   = 4 << 20
	maxHintedRuns    = 32 // programs and listings, which each cost milliseconds
	hintPatience     = 2 * time.Second
)

// Hints are looks that nobody has asked for yet. Put them last in a batch, whose other
// operations they can neither fail nor hold up for long. They run in any order and
// share processes. With no requests, they only open the connection.
//
// A request that is not [Hintable] gets no answer. Nor does one that fails for any reason
// but a missing file, or that would open a large file or a special one.
type Hints struct {
	Requests []Request // the most urgent first
	abi.Outcome
	Answers map[Request]*Answer
	Stalled bool // the target stopped answering, or was too slow; some answers may have come
}

// Effect implements [Op].
func (*Hints) Effect() abi.Effect { return abi.Looks }

// Hintable reports whether op is a look that may be done early, and answered from memory.
func Hintable(op Op) bool {
	switch op := op.(type) {
	case *Stat, *Glob:
		return true
	case *Read:
		return op.Limit > 0
	case *List:
		return op.Depth == 1 && op.Checksum == ""
	case *Exec:
		return op.Effect() == abi.Looks && op.Stdin == nil && op.Exec.Stdin == nil && op.Timeout == 0 && !op.Login && !op.Terminal && !op.Keep
	}
	return false
}

// An Answer is a hint's reply, with what its streams carried.
type Answer struct {
	op             Op
	stdout, stderr strings.Builder
}

// entrySize is about what an [abi.Entry] takes in memory.
const entrySize = 400

// Size is about how many bytes the answer takes.
func (a *Answer) Size() int {
	size := entrySize + a.stdout.Len() + a.stderr.Len()
	switch op := a.op.(type) {
	case *List:
		size += entrySize * len(op.Entries)
	case *Glob:
		size += entrySize * len(op.Paths)
	}
	return size
}

// Give completes op, whose request must be the one that was answered.
func (a *Answer) Give(op Op) {
	var stdout, stderr sink
	switch op := op.(type) {
	case *Stat:
		op.Entry = a.op.(*Stat).Entry
	case *Glob:
		op.Paths = slices.Clone(a.op.(*Glob).Paths)
	case *List:
		op.Entries = slices.Clone(a.op.(*List).Entries)
	case *Read:
		stdout.w = op.To
	case *Exec:
		op.Status, stdout.w, stderr.w = a.op.(*Exec).Status, op.Stdout, op.Stderr
	}
	_, _ = stdout.Write([]byte(a.stdout.String())) // a sink keeps its error
	_, _ = stderr.Write([]byte(a.stderr.String()))
	op.Result().Err = cmp.Or(a.op.Result().Err, stdout.err, stderr.err)
}

// sound reports whether the same look, asked for in earnest, would have had this answer.
func (a *Answer) sound() bool {
	switch op := a.op.(type) {
	case *Read:
		return op.Err == nil || errors.Is(op.Err, fs.ErrNotExist)
	case *Glob:
		return op.Err == nil && len(op.Paths) <= maxHintedEntries
	}
	return a.op.Result().Err == nil
}

// A ration lets the answers of one [Hints] take so many bytes together.
type ration struct {
	left *int
	to   *strings.Builder
}

func (r ration) Write(p []byte) (int, error) {
	if *r.left -= len(p); *r.left < 0 {
		return 0, abi.ErrTooLarge
	}
	return r.to.Write(p)
}

func (b *batch) addHints(ctx context.Context, op *Hints) {
	// Until this reply, a failure is the batch's own, such as a login's.
	b.add(0, "_dsay 0", func(ctx context.Context) error {
		_, err := b.look(ctx, op, nil, b.dialer.stall)
		return err
	})
	first := len(b.readers)
	answers := b.addHinted(ctx, op.Requests)
	readers := slices.Clone(b.readers[first:])
	b.readers = append(b.readers[:first], func(ctx context.Context) error {
		limited, cancel := context.WithTimeout(ctx, hintPatience)
		defer cancel()
		op.Stalled = slices.ContainsFunc(readers, func(read reader) bool { return read(limited) != nil })
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		maps.DeleteFunc(answers, func(_ Request, a *Answer) bool { return !a.sound() })
		if op.Answers, op.Err, b.last = answers, nil, nil; !op.Stalled {
			return nil
		}
		if b.sh != nil {
			b.shells.abandon(ctx, b.sh)
			b.sh = nil
		}
		return errStop
	})
}

// addHinted adds the steps of the requests that it can, and returns their answers to be.
func (b *batch) addHinted(ctx context.Context, requests []Request) map[Request]*Answer {
	answers := make(map[Request]*Answer, len(requests))
	var stats []Op
	room, runs := maxHintedBytes, 0
	for _, request := range requests {
		op, err := request.Op()
		if err != nil || answers[request] != nil || !Hintable(op) || check(op) != nil || runs == maxHintedRuns {
			continue
		}
		a := &Answer{op: op}
		answers[request], op.Result().Err = a, abi.ErrSkipped
		switch op := op.(type) {
		case *Stat:
			stats = append(stats, op)
		case *Glob:
			b.addGlob(op)
		case *Read:
			op.To, op.Limit = ration{&room, &a.stdout}, min(op.Limit, maxHintedFile)
			b.addShellRead(op, shell.Hint, "_dreadplain")
		case *List:
			op.Each = func(entries []abi.Entry) error {
				if op.Entries = append(op.Entries, entries...); len(op.Entries) > maxHintedEntries {
					return abi.ErrTooLarge
				}
				return nil
			}
			b.addList(op)
			runs++
		case *Exec:
			op.Stdout, op.Stderr = ration{&room, &a.stdout}, ration{&room, &a.stderr}
			_ = b.addExec(ctx, op) // only input, a job or a login can fail here
			runs++
		}
	}
	manner := func(op Op) string { return fmt.Sprint(op.(*Stat).Follow, op.(*Stat).Checksum) }
	slices.SortStableFunc(stats, func(a, b Op) int { return strings.Compare(manner(a), manner(b)) })
	for len(stats) > 0 {
		stats = stats[b.addStats(stats, smallFiles):]
	}
	return answers
}
