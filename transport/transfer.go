package transport

import (
	"cmp"
	"context"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/drover-run/drover/transport/internal/shell"
)

// A mover carries whole files beside the shells, as the login user.
type mover interface {
	// put fills a file that exists.
	put(ctx context.Context, path string, r io.Reader, size int64) error
	get(ctx context.Context, path string, w io.Writer) error
}

var (
	errResized = errors.New("the source changed size while it was read")
	errDamaged = errors.New("the file did not arrive as it was sent")
)

// exactly fails unless its reader gives the number of bytes that was promised.
// It withholds the last of them until it knows.
type exactly struct {
	r    io.Reader
	left int64
}

func (e *exactly) Read(p []byte) (int, error) {
	n, err := e.r.Read(p)
	e.left -= int64(n)
	if e.left == 0 && err == nil {
		if more, _ := io.ReadFull(e.r, make([]byte, 1)); more == 0 {
			return n, io.EOF
		}
		e.left--
	}
	if e.left < 0 || e.left > 0 && err == io.EOF {
		return 0, errResized
	}
	return n, err
}

// uploads reports whether op has content too large to travel inside a request.
func uploads(op Op) bool {
	switch op := op.(type) {
	case *Write:
		return op.Content != nil && op.Content.Size() > maxInline
	case *Exec:
		return op.Stdin != nil && (op.Job != nil || op.Stdin.Size() > maxInlineInput)
	}
	return false
}

// upload sends the steps so far, and then streams content into $_dt. If the two
// checksums differ, it removes that file and stops the batch.
func (b *batch) upload(ctx context.Context, op Op, what string, content Content) error {
	r, err := content.Open()
	if err != nil {
		return b.abandon(ctx, op, err)
	}
	defer r.Close()
	hash := sha1.New()
	source := io.TeeReader(&exactly{r, content.Size()}, hash)
	var said shell.Tail
	var failure error
	if b.mover != nil && b.who == (Become{}) {
		failure, err = b.uploadBeside(ctx, source, content.Size(), &said)
	} else {
		failure, err = b.uploadThrough(ctx, source, content.Size(), &said)
	}
	if err != nil {
		return err
	}
	if failure == nil {
		complaint, _, verified := strings.Cut(said.String(), hex.EncodeToString(hash.Sum(nil)))
		switch {
		case verified && complaint == "":
			return nil
		case verified || strings.Contains(complaint, ": "):
			failure = targetError(what, strings.SplitN(complaint, "\n", 2)[0])
		default:
			failure = errDamaged
		}
	}
	return b.abandon(ctx, op, failure)
}

// uploadThrough sends data on the shell's own input, which it can do only once
// the shell has stopped reading commands from there.
func (b *batch) uploadThrough(ctx context.Context, source io.Reader, size int64, said io.Writer) (failure, err error) {
	b.add(shell.Write|shell.Hash, fmt.Sprintf("_dreceive %d; _dsay 0", size), func(ctx context.Context) error {
		if _, err := b.sh.Reply(ctx, nil, 0); err != nil {
			return err
		}
		reading := &blameless{r: source}
		fed := make(chan struct{})
		// A source that fails is made up to its size, so that the shell stays in step.
		b.sh.Feed(io.LimitReader(reading, size), func(error) { close(fed) })
		if _, err := b.sh.Reply(ctx, said, 0); err != nil {
			return err
		}
		select {
		case <-fed:
			failure = reading.err
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	})
	err = b.flush(ctx)
	return failure, err
}

// blameless keeps its reader's first error, and gives line breaks from then on.
type blameless struct {
	r   io.Reader
	err error
}

func (b *blameless) Read(p []byte) (int, error) {
	if b.err == nil {
		n, err := b.r.Read(p)
		if err == nil || err == io.EOF {
			return n, err
		}
		b.err = err
	}
	for i := range p {
		p[i] = '\n'
	}
	return len(p), nil
}

func (b *batch) uploadBeside(ctx context.Context, source io.Reader, size int64, said io.Writer) (failure, err error) {
	var path strings.Builder
	b.add(0, `printf %s "$_dt"; _dsay 0`, func(ctx context.Context) error {
		_, err := b.sh.Reply(ctx, &sink{w: &path, limit: maxArguments}, 0)
		return err
	})
	if err := b.flush(ctx); err != nil {
		return nil, err
	}
	if err := b.mover.put(ctx, path.String(), source, size); err != nil {
		return err, nil
	}
	b.add(shell.Hash, `_dhash sha1 <"$_dt" 2>&1; _dsay 0`, func(ctx context.Context) error {
		_, err := b.sh.Reply(ctx, said, 0)
		return err
	})
	return nil, b.flush(ctx)
}

// abandon removes $_dt, fails op and stops the batch.
func (b *batch) abandon(ctx context.Context, op Op, cause error) error {
	b.add(0, "_dabandon; _dsay 0", func(ctx context.Context) error {
		op.outcome().Err = cause
		_, err := b.sh.Reply(ctx, nil, 0)
		return cmp.Or(err, errStop)
	})
	return b.flush(ctx)
}

func (b *batch) addRead(ctx context.Context, op *Read) error {
	out := &sink{w: op.To, limit: op.Limit}
	if b.mover != nil && b.who == (Become{}) && op.Limit == 0 {
		if err := b.flush(ctx); err != nil {
			return err
		}
		b.effects = true
		op.Err = cmp.Or(b.mover.get(ctx, anchor(op.Path), out), out.err)
		if lost, ok := errors.AsType[*UnreachableError](op.Err); ok {
			return lost
		}
		return nil
	}
	b.add(shell.Read, fmt.Sprintf("_dread %s %d; _dsay $?", word(op.Path), op.Limit), func(ctx context.Context) error {
		reply, err := b.look(ctx, op, out, b.dialer.stall)
		if b.effects = b.effects || out.n > 0; err != nil {
			return err
		}
		if op.Err = nil; reply.Status != 0 {
			op.Err = targetError(op.Path, cmp.Or(reply.Notes["error"], "it could not be read to its end"))
		} else if out.err != nil {
			op.Err = fmt.Errorf("%s: %w", op.Path, out.err)
		}
		return nil
	})
	return nil
}
