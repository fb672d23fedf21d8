package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/drover-run/drover/sdk/abi"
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
	sh  *lease // from the first request on

	adding  Op // whose steps are being added
	text    strings.Builder
	needs   shell.Library
	readers []reader
	acts    bool           // one of those steps is not a look's
	last    *commandOutput // if the last step is a command
	sent    bool
	// unrepeatable is set once more than looks were sent, or a stream was handed over.
	unrepeatable bool

	next   int // the operation to add next
	singly int // operations before this one are not to be done in bulk
}

type reader func(ctx context.Context) error

func (b *batch) run(ctx context.Context, ops []Op) error {
	for _, op := range ops {
		op.Result().Err = abi.ErrSkipped
	}
	err := b.perform(ctx, ops)
	if errors.Is(err, errStop) {
		err = nil
	}
	switch {
	case b.sh == nil:
	case err == nil:
		b.shells.put(b.sh)
	case errors.Is(err, shell.ErrStale):
		b.sh.Quit()
		b.shells.release()
	case ctx.Err() != nil:
		_ = b.kill(ctx) // the caller has given up, and would not read the error
	default:
		b.sh.Close()
		b.shells.release()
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
	b.adding = ops[0]
	if err := check(ops[0]); err != nil {
		b.next++
		return b.refuse(ctx, ops[0], err)
	}
	// An upload spans requests, so it needs a shell that no command's daemon shares.
	if b.needs&shell.Exec != 0 && uploads(ops[0]) || len(b.readers) == 0 && b.sh != nil && !b.sh.Usable() {
		if err := b.leaveShell(ctx); err != nil {
			return err
		}
	}
	if b.addBulk(ops) {
		return nil
	}
	b.next++
	switch op := ops[0].(type) {
	case *Stat:
		b.next += b.addStats(ops, allFiles) - 1
	case *List:
		b.addList(op)
	case *Glob:
		b.addGlob(op)
	case *Expand:
		b.addExpand(op)
	case *Read:
		return b.addRead(ctx, op)
	case *Exec:
		return b.addExec(ctx, op)
	case *Hints:
		b.addHints(ctx, op)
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
		b.change(op, op.Path, shell.Change, changeText(op))
	case *Dial:
		return b.addDial(ctx, op)
	case *PowerShell:
		return b.refuse(ctx, op, fmt.Errorf("this connection leads to a POSIX shell, not to PowerShell: %w", errors.ErrUnsupported))
	default:
		return b.refuse(ctx, op, foreign(op))
	}
	return nil
}

// refuse fails an operation without the target's help, in its turn.
func (b *batch) refuse(ctx context.Context, op Op, cause error) error {
	if err := b.flush(ctx); err != nil {
		return err
	}
	if op.Result().Err = cause; Halts(op) {
		return errStop
	}
	return nil
}

func (b *batch) add(needs shell.Library, text string, read reader) {
	b.needs |= needs
	b.acts = b.acts || b.adding.Effect() != abi.Looks
	b.text.WriteString(text)
	b.text.WriteByte('\n')
	b.readers = append(b.readers, read)
}

// flush sends the steps that were added, and reads their replies.
func (b *batch) flush(ctx context.Context) (err error) {
	if len(b.readers) == 0 {
		return nil
	}
	request, readers := shell.Request{Text: b.text.String(), Needs: b.needs, Fresh: !b.sent}, b.readers
	b.text.Reset()
	b.needs, b.readers, b.sent = 0, nil, true
	if err := b.open(ctx); err != nil {
		return err
	}
	b.unrepeatable, b.acts = b.unrepeatable || b.acts, false
	b.dialer.roundTrips.Add(1)
	b.sh.Send(request)
	if err := b.sh.Begin(ctx, b.shells.patience()); err != nil {
		return unanswered(err)
	}
	Witness(ctx, b.sh.Machine())
	for _, read := range readers {
		b.last = nil
		if err = read(ctx); err != nil {
			break
		}
	}
	if b.sh != nil && (err == nil || errors.Is(err, errStop) || errors.Is(err, errRewound)) {
		b.last.finish(ctx, b.sh.Shell)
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
	err := b.shells.kill(ctx, b.sh)
	if err == nil {
		b.sh.Await()
	}
	b.sh.Close()
	b.shells.release()
	b.sh = nil
	return err
}

// look reads the reply of a step that should be quick. If the target stalls, as
// on a dead mount, op fails and the shell is given up.
func (b *batch) look(ctx context.Context, op Op, w io.Writer, patience time.Duration) (shell.Reply, error) {
	reply, err := b.sh.Reply(ctx, w, patience)
	if errors.Is(err, shell.ErrStalled) {
		op.Result().Err = fmt.Errorf("%w: %w", abi.ErrTimeout, err)
		_ = b.kill(ctx) // a process stuck in the kernel may not die; the stall is the news
		return reply, errStop
	}
	return reply, err
}

// change adds a step whose failure is op's, and ends the batch.
func (b *batch) change(op Op, path string, needs shell.Library, text string) {
	b.add(needs|shell.Change, "{ "+text+"; } 2>&1; _dend || return", func(ctx context.Context) error {
		_, err := b.changed(ctx, op, path, 0)
		return err
	})
}

func (b *batch) changed(ctx context.Context, op Op, path string, patience time.Duration) (shell.Reply, error) {
	var said shell.Tail
	reply, err := b.look(ctx, op, &said, patience)
	if err != nil {
		return reply, err
	}
	if op.Result().Err = nil; reply.Status == 0 {
		return reply, nil
	}
	op.Result().Err = targetError(path, said.String())
	return reply, errStop
}
