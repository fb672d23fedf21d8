package transport

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport/internal/powershell"
	"github.com/drover-run/drover/transport/internal/shell"
)

// A windowsBatch turns operations into as few requests as it can.
type windowsBatch struct {
	dialer   *Dialer
	runspace *runspace
	request  powershell.Request
	pending  []*task
	// scratches are the temporary folders of the tasks that were added.
	scratches []string

	begun        bool // the target may have received a request
	unrepeatable bool // and more than looks were sent
}

// A task is a step, and what its answer means for an operation.
type task struct {
	powershell.Step
	op      Op
	subject string  // what its errors are about
	content Content // to send with it
	ahead   bool    // it only carries a chunk of the content ahead of op
	scratch string  // see offerScratch
	// sum, if set, is given the content's checksum.
	sum func(sha256 string)
	// then, if set, completes the operation after the step has succeeded.
	then func() error
}

// A lostError is the runspace's, as opposed to an operation's.
type lostError struct{ error }

func (b *windowsBatch) run(ctx context.Context, ops []Op) (err error) {
	for _, op := range ops {
		op.Result().Err = abi.ErrSkipped
	}
	for _, op := range ops {
		if err = b.perform(ctx, op); err != nil {
			break
		}
	}
	if err == nil {
		err = b.flush(ctx)
	}
	if lost, ok := errors.AsType[lostError](err); ok {
		return lost.error
	}
	return nil
}

// perform adds an operation, or fails it in its turn. Its error ends the batch.
func (b *windowsBatch) perform(ctx context.Context, op Op) error {
	t, err := plan(op)
	if err == nil && t.content != nil {
		err = b.upload(ctx, t)
	}
	if err == nil {
		err = b.add(ctx, t)
	}
	if _, lost := errors.AsType[lostError](err); err == nil || lost || errors.Is(err, errStop) {
		return err
	}
	if err := b.flush(ctx); err != nil {
		return err
	}
	if op.Result().Err = err; Halts(op) {
		return errStop
	}
	return nil
}

func (b *windowsBatch) add(ctx context.Context, t *task) error {
	if err := b.request.Add(&t.Step); err != nil {
		return err
	}
	if t.scratch != "" {
		b.scratches = append(b.scratches, t.scratch)
	}
	if b.pending = append(b.pending, t); b.request.Full() {
		return b.flush(ctx)
	}
	return nil
}

// upload sends ahead all of a task's content but the last chunk, which goes with it.
func (b *windowsBatch) upload(ctx context.Context, t *task) error {
	source, err := t.content.Open()
	if err != nil {
		return err
	}
	defer source.Close()
	hash := sha256.New()
	r, left := io.TeeReader(source, hash), t.content.Size()
	for first := true; ; first = false {
		chunk := make([]byte, min(left, powershell.Chunk))
		if _, err := io.ReadFull(r, chunk); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return errResized
		} else if err != nil {
			return err
		}
		if left -= int64(len(chunk)); left == 0 {
			t.Data, t.Args["Spooled"] = chunk, !first
			break
		}
		spool := powershell.Step{Function: "Add-Spool", Args: powershell.Args{"First": first}, Data: chunk, Halts: true}
		if err := b.add(ctx, &task{Step: spool, op: t.op, ahead: true, subject: t.subject, then: func() error { return abi.ErrSkipped }}); err != nil {
			return err
		}
	}
	if n, _ := io.CopyN(io.Discard, r, 1); n > 0 {
		return errResized
	}
	if t.sum != nil {
		t.sum(hex.EncodeToString(hash.Sum(nil)))
	}
	return nil
}

// flush sends the tasks that were added, and completes their operations.
func (b *windowsBatch) flush(ctx context.Context) error {
	tasks := b.pending
	if b.pending = nil; len(tasks) == 0 {
		return nil
	}
	b.dialer.roundTrips.Add(1)
	err := b.request.Send(ctx, b.runspace)
	if errors.Is(err, powershell.ErrGone) {
		return lostError{err}
	}
	b.begun = true
	for _, t := range tasks {
		b.unrepeatable = b.unrepeatable || !t.ahead && t.op.Effect() != abi.Looks
	}
	if err != nil {
		return lostError{err}
	}
	for _, t := range tasks {
		if t.op.Result().Err = t.conclude(); t.Halted() {
			return errStop
		}
	}
	return nil
}

// failureKinds are those of lib/core.ps1.
var failureKinds = map[string]error{
	"missing": fs.ErrNotExist, "forbidden": fs.ErrPermission, "exists": fs.ErrExist,
	"conflict": abi.ErrConflict, "large": abi.ErrTooLarge, "timeout": abi.ErrTimeout,
}

func (t *task) conclude() error {
	failure, failed := errors.AsType[*powershell.Failure](t.Err)
	switch {
	case failed && t.subject == "":
		return &remoteError{failure.Error(), failureKinds[failure.Kind]}
	case failed:
		return &remoteError{fmt.Sprintf("%s: %v", shell.Printable(t.subject), failure), failureKinds[failure.Kind]}
	case t.then != nil:
		return t.then()
	}
	return nil
}
