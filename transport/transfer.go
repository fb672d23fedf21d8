package transport

import (
	"cmp"
	"context"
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
// sides' checksums differ, it removes that file and stops the batch.
func (b *batch) upload(ctx context.Context, op Op, what string, content Content) error {
	r, err := content.Open()
	if err != nil {
		return b.abandon(ctx, op, err)
	}
	defer r.Close()
	u := &upload{batch: b, what: what, size: content.Size()}
	b.add(shell.Write|shell.Hash, `_dverifier; printf %s "$_dt"; _dsay 0`, func(ctx context.Context) error {
		reply, err := b.sh.Reply(ctx, &sink{w: &u.path, limit: maxArguments}, 0)
		_, crc := reply.Notes["crc"]
		u.sum = newVerifier(crc)
		u.source = io.TeeReader(&exactly{r, u.size}, u.sum)
		return err
	})
	if b.mover != nil && b.who == (Become{}) {
		if err := b.flush(ctx); err != nil {
			return err
		}
		u.failure = b.mover.put(ctx, u.path.String(), u.source, u.size)
	} else {
		b.add(shell.Write, fmt.Sprintf("_dreceive %d; _dsay $?", u.size), u.pipe)
	}
	b.add(shell.Write, "_dverify; _dsay 0", u.verify)
	if err := b.flush(ctx); err != nil || u.failure == nil {
		return err
	}
	return b.abandon(ctx, op, u.failure)
}

// An upload is content on its way into $_dt.
type upload struct {
	*batch
	what    string
	size    int64
	path    strings.Builder
	source  io.Reader
	sum     verifier
	failure error
}

// pipe sends the data on the shell's own input, which it can do only once the
// shell has stopped reading commands from there.
func (u *upload) pipe(ctx context.Context) error {
	if _, err := u.sh.Reply(ctx, nil, 0); err != nil {
		return err
	}
	// A source that fails is made up to its size, so that the shell stays in step.
	reading := &blameless{r: u.source}
	fed := u.sh.Feed(io.LimitReader(reading, u.size))
	var said shell.Tail
	reply, err := u.sh.Reply(ctx, &said, 0)
	if err != nil {
		return err
	}
	select {
	case <-fed:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if u.failure = reading.err; u.failure == nil && reply.Status != 0 {
		u.failure = targetError(u.what, said.String())
	}
	return nil
}

func (u *upload) verify(ctx context.Context) error {
	var said shell.Tail
	_, err := u.sh.Reply(ctx, &said, 0)
	if u.failure == nil && !strings.HasPrefix(said.String()+" ", u.sum.printed()+" ") {
		u.failure = fmt.Errorf("%s: %w", u.what, errDamaged)
	}
	return err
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

// abandon removes $_dt, fails op and stops the batch.
func (b *batch) abandon(ctx context.Context, op Op, cause error) error {
	b.add(0, "_dabandon; _dsay 0", func(ctx context.Context) error {
		op.Result().Err = cause
		_, err := b.sh.Reply(ctx, nil, 0)
		return cmp.Or(err, errStop)
	})
	return b.flush(ctx)
}

func (b *batch) addRead(ctx context.Context, op *Read) error {
	if b.mover != nil && b.who == (Become{}) && op.Limit == 0 {
		if err := b.flush(ctx); err != nil {
			return err
		}
		out := &sink{w: op.To}
		b.unrepeatable = true
		op.Err = cmp.Or(b.mover.get(ctx, anchor(op.Path), out), out.err)
		if lost, ok := errors.AsType[*UnreachableError](op.Err); ok {
			return lost
		}
		return nil
	}
	b.addShellRead(op, 0, "_dread")
	return nil
}

// addShellRead adds a Read through a shell function that takes the path and the limit.
func (b *batch) addShellRead(op *Read, needs shell.Library, function string) {
	b.add(shell.Read|needs, fmt.Sprintf("%s %s %d; _dsay $?", function, word(op.Path), op.Limit), b.readReply(op))
}

// readReply returns the reader of one file's content and status.
func (b *batch) readReply(op *Read) reader {
	out := &sink{w: op.To, limit: int64(op.Limit)}
	return func(ctx context.Context) error {
		reply, err := b.look(ctx, op, out, b.dialer.stall)
		if b.unrepeatable = b.unrepeatable || out.n > 0; err != nil {
			return err
		}
		if op.Err = nil; reply.Status != 0 {
			op.Err = targetError(op.Path, cmp.Or(reply.Notes["error"], "it could not be read to its end"))
		} else if out.err != nil {
			op.Err = fmt.Errorf("%s: %w", op.Path, out.err)
		}
		return nil
	}
}
