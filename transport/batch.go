package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"

	"github.com/drover-run/drover/transport/internal/shell"
)

// maxRequest is where a batch goes on in another request, as a shell holds a
// whole one in memory.
const maxRequest = 16 << 20

// errStop ends a batch early. The operation that failed has the reason.
var errStop = errors.New("stop")

// A batch turns operations into as few requests as it can. Each operation adds
// steps: shell text that replies, and a function that reads those replies.
type batch struct {
	*session
	who Become
	sh  *shell.Shell // from the first request on

	text    strings.Builder
	needs   shell.Library
	readers []reader
	effects bool // what was sent must not be sent again

	next   int // the operation to add next
	singly int // operations before this one are not to be done in bulk
}

type reader func(ctx context.Context) error

func (b *batch) run(ctx context.Context, ops []Op) error {
	for _, op := range ops {
		op.outcome().Err = ErrSkipped
	}
	err := b.perform(ctx, ops)
	if errors.Is(err, errStop) {
		err = nil
	}
	switch {
	case b.sh == nil:
	case err == nil:
		b.shells.put(b.who, b.sh)
	case errors.Is(err, shell.ErrStale):
		b.sh.Quit()
		b.shells.release(nil)
	case ctx.Err() != nil:
		_ = b.kill(ctx) // the caller has given up, and would not read the error
	default:
		b.shells.release(b.sh)
	}
	return err
}

func (b *batch) perform(ctx context.Context, ops []Op) error {
	for b.next < len(ops) || len(b.readers) > 0 {
		var err error
		if b.next < len(ops) && b.text.Len() < maxRequest {
			err = b.addNext(ctx, ops[b.next:])
		} else {
			err = b.flush(ctx)
		}
		if err != nil && !errors.Is(err, errRewound) {
			return err
		}
	}
	return nil
}

// addNext adds the first of ops, and those after it that can share its steps.
func (b *batch) addNext(ctx context.Context, ops []Op) error {
	if err := check(ops[0]); err != nil {
		b.next++
		return b.refuse(ctx, ops[0], err)
	}
	if b.addBulk(ops) {
		return nil
	}
	b.next++
	switch op := ops[0].(type) {
	case *Stat:
		b.next += b.addStats(ops) - 1
	case *List:
		b.addList(op)
	case *Glob:
		b.addGlob(op)
	case *Expand:
		b.addExpand(op)
	case *Read:
		return b.addRead(ctx, op)
	case *Exec:
		return b.addExec(ctx, op, op)
	case *Poll:
		b.addPoll(op)
	case *Write:
		return b.addWrite(ctx, op)
	case *Mkdir:
		b.change(op, op.Path, shell.Change, mkdirText(op))
	case *Remove:
		b.change(op, op.Path, 0, removeText(op))
	case *Link:
		b.change(op, op.Path, shell.Change, linkText(op))
	case *Change:
		b.change(op, op.Path, shell.Change, op.Attrs.text(op.Follow, word(op.Path)))
	case *Raw:
		return b.addRaw(ctx, op)
	case *Dial:
		return b.addDial(ctx, op)
	}
	return nil
}

// refuse fails an operation without the target's help, in its turn.
func (b *batch) refuse(ctx context.Context, op Op, cause error) error {
	if err := b.flush(ctx); err != nil {
		return err
	}
	op.outcome().Err = cause
	switch op.(type) {
	case *Write, *Mkdir, *Remove, *Link, *Change:
		return errStop
	}
	return nil
}

func (b *batch) add(needs shell.Library, text string, read reader) {
	b.needs |= needs
	b.text.WriteString(text)
	b.text.WriteByte('\n')
	b.readers = append(b.readers, read)
}

// flush sends the steps that were added, and reads their replies.
func (b *batch) flush(ctx context.Context) (err error) {
	if len(b.readers) == 0 {
		return nil
	}
	request, readers := shell.Request{Text: b.text.String(), Needs: b.needs, Fresh: b.sh == nil}, b.readers
	b.text.Reset()
	b.needs, b.readers = 0, nil
	if err := b.open(ctx); err != nil {
		return err
	}
	b.effects = b.effects || request.Needs&(shell.Exec|shell.Change) != 0
	b.dialer.roundTrips.Add(1)
	b.sh.Send(request)
	if err := b.sh.Begin(ctx, b.shells.patience()); err != nil {
		return unanswered(err)
	}
	for _, read := range readers {
		if err = read(ctx); err != nil {
			break
		}
	}
	if b.sh != nil && (err == nil || errors.Is(err, errStop) || errors.Is(err, errRewound)) {
		b.sh.Finish(ctx)
	}
	return err
}

func (b *batch) open(ctx context.Context) (err error) {
	if b.sh == nil {
		b.sh, err = b.shells.get(ctx, b.who)
	}
	return err
}

// unanswered explains a shell that never began.
func unanswered(err error) error {
	if errors.Is(err, shell.ErrStalled) {
		return &UnreachableError{Cause: fmt.Errorf("no POSIX shell started: %w", err), Started: true}
	}
	return err
}

// kill ends what the shell is running, and gives it up.
func (b *batch) kill(ctx context.Context) error {
	err := b.shells.kill(ctx, b.who, b.sh)
	if err == nil {
		b.sh.Await()
	}
	b.shells.release(b.sh)
	b.sh = nil
	return err
}

// look reads the reply of a step that should be quick. If the target stalls, as
// on a dead mount, op fails and the shell is given up.
func (b *batch) look(ctx context.Context, op Op, w io.Writer, patience time.Duration) (shell.Reply, error) {
	reply, err := b.sh.Reply(ctx, w, patience)
	if errors.Is(err, shell.ErrStalled) {
		op.outcome().Err = fmt.Errorf("%w: %w", ErrTimeout, err)
		_ = b.kill(ctx) // a process stuck in the kernel may not die; the stall is the news
		return reply, errStop
	}
	return reply, err
}

// change adds a step whose failure is op's, and ends the batch.
func (b *batch) change(op Op, path string, needs shell.Library, text string) {
	b.add(needs|shell.Change, "{ "+text+"; } 2>&1; _dend || return", func(ctx context.Context) error {
		_, err := b.changed(ctx, op, path)
		return err
	})
}

func (b *batch) changed(ctx context.Context, op Op, path string) (shell.Reply, error) {
	var said shell.Tail
	reply, err := b.sh.Reply(ctx, &said, 0)
	if err != nil {
		return reply, err
	}
	if op.outcome().Err = nil; reply.Status == 0 {
		return reply, nil
	}
	op.outcome().Err = targetError(path, said.String())
	return reply, errStop
}

// A remoteError is a failure in the target's own words.
type remoteError struct {
	text string
	kind error
}

func (e *remoteError) Error() string { return e.text }
func (e *remoteError) Unwrap() error { return e.kind }

// causes are how C libraries word the errors that callers tell apart.
var causes = map[string]error{
	"No such file or directory": fs.ErrNotExist,
	"Permission denied":         fs.ErrPermission,
	"Operation not permitted":   fs.ErrPermission,
	"File exists":               fs.ErrExist,
}

func targetError(path, said string) error {
	const missing = "No such file or directory"
	said = strings.NewReplacer("Directory nonexistent", missing, "nonexistent directory", missing).Replace(shell.Printable(said))
	cause := strings.TrimSpace(said[strings.LastIndexByte(said, ':')+1:])
	switch {
	case strings.Contains(said, "invalid user") || strings.Contains(said, "unknown user ") || strings.Contains(said, "illegal user name"):
		return &remoteError{text: "chown failed: failed to look up user " + account(said, 0)}
	case strings.Contains(said, "invalid group") || strings.Contains(said, "unknown group") || strings.Contains(said, "illegal group name"):
		return &remoteError{text: "chgrp failed: failed to look up group " + account(said, 1)}
	case said == "":
		said = "the target failed, and gave no reason"
	case cause == "I/O error" && strings.Contains(said, "printf"):
		said = "the write failed; is the disk full?" // dash does not say why
	case causes[cause] != nil || strings.Contains(said, temporaryPrefix) && !strings.Contains(cause, temporaryPrefix):
		said = cause // the rest names a utility, or a temporary file
	}
	return &remoteError{shell.Printable(path) + ": " + said, causes[cause]}
}

// account picks the owner (0) or the group (1) out of chown's complaint.
func account(said string, which int) string {
	fields := strings.Fields(said)
	name := fields[len(fields)-1]
	if name == "name" { // BSD
		name = strings.TrimSuffix(fields[1], ":")
	} else if _, quoted, ok := strings.Cut(said, "'"); ok {
		name = strings.TrimSuffix(quoted, "'")
	}
	names := strings.Split(name, ":")
	return names[min(which, len(names)-1)]
}

// A sink passes bytes on until its writer fails or its limit is passed, and then
// drops them, as the rest of the reply must still be read.
type sink struct {
	w     io.Writer
	limit int64 // 0 for none
	n     int64
	err   error
}

func (s *sink) Write(p []byte) (int, error) {
	if s.n += int64(len(p)); s.err == nil && s.limit > 0 && s.n > s.limit {
		s.err = fmt.Errorf("%w of %d bytes", ErrTooLarge, s.limit)
	}
	if s.err == nil && s.w != nil && len(p) > 0 {
		_, s.err = s.w.Write(p)
	}
	return len(p), nil
}
