package transport

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport/internal/shell"
)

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
		s.err = fmt.Errorf("%w of %d bytes", abi.ErrTooLarge, s.limit)
	}
	if s.err == nil && s.w != nil && len(p) > 0 {
		_, s.err = s.w.Write(p)
	}
	return len(p), nil
}

// commandOutput is where one command's outputs go.
type commandOutput struct {
	owner          Op
	stdout, stderr sink
	diagnostics    evalHider
}

// finish ends the request whose last step this command was, or, if o is nil, one
// that ended otherwise.
func (o *commandOutput) finish(ctx context.Context, sh *shell.Shell) {
	if o == nil {
		sh.Finish(ctx, nil, nil)
		return
	}
	sh.Finish(ctx, &o.stdout, &o.stderr)
	o.owner.Result().Err = cmp.Or(o.owner.Result().Err, o.stdout.err, o.stderr.err)
}

// A crlfWriter puts a carriage return before each line feed, as a terminal does.
type crlfWriter struct{ w io.Writer }

func (c crlfWriter) Write(p []byte) (int, error) {
	_, err := c.w.Write(bytes.ReplaceAll(p, []byte("\n"), []byte("\r\n")))
	return len(p), err
}

// An evalHider undoes the one trace of a script's being run by eval: a shell's
// "/bin/sh: 1: eval: x: not found" loses its "eval: ", as playbooks expect.
type evalHider struct {
	w       *sink
	prefix  string // of the shell's messages; "" to change nothing
	head    []byte // a line's start, held while it may be such a message
	midLine bool
}

func (h *evalHider) Write(p []byte) (int, error) {
	if h.prefix == "" {
		return h.w.Write(p)
	}
	const enough = len("99999: eval: ")
	for line := range bytes.Lines(p) {
		whole := line[len(line)-1] == '\n'
		if h.midLine {
			_, _ = h.w.Write(line) // a sink keeps its error
		} else {
			h.head = append(h.head, line...)
			n := min(len(h.head), len(h.prefix))
			if whole || string(h.head[:n]) != h.prefix[:n] || len(h.head) >= n+enough {
				h.flush()
			}
		}
		h.midLine = !whole && len(h.head) == 0
	}
	return len(p), nil
}

func (h *evalHider) flush() {
	if rest, ok := bytes.CutPrefix(h.head, []byte(h.prefix)); ok {
		if at := len(h.head) - len(bytes.TrimLeft(rest, "0123456789: ")); bytes.HasPrefix(h.head[at:], []byte("eval: ")) {
			h.head = append(h.head[:at], h.head[at+len("eval: "):]...)
		}
	}
	_, _ = h.w.Write(h.head)
	h.head = h.head[:0]
}
