// Package prompt asks the operator questions. Everything that needs an answer
// takes a [Prompter], so that a test or an embedding program can give its own.
package prompt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// A Prompter asks one question at a time, however many goroutines call it.
type Prompter interface {
	// Ask shows question as it is and returns the answer without its line
	// ending. Unless echo is set, what is typed stays hidden.
	Ask(ctx context.Context, question string, echo bool) (string, error)
}

// ErrNoTerminal is Ask's error when nobody is there to answer.
var ErrNoTerminal = errors.New("there is no terminal to ask on")

// Nobody is the Prompter of an unattended run.
type Nobody struct{}

// Ask returns [ErrNoTerminal].
func (Nobody) Ask(context.Context, string, bool) (string, error) { return "", ErrNoTerminal }

// A Console asks through a pair of files, usually standard input and error.
type Console struct {
	in    *os.File
	out   io.Writer
	turn  chan struct{} // a lock that a cancelled caller can stop waiting for
	piped bool
}

// NewConsole returns a Console that answers only when in is a terminal.
func NewConsole(in *os.File, out io.Writer) *Console {
	return &Console{in: in, out: out, turn: make(chan struct{}, 1)}
}

// OrPipe returns a Console that also takes its answers from a pipe or a file, a
// line each. It suits questions that a flag asked for, such as a password.
func (c *Console) OrPipe() *Console {
	piped := *c
	piped.piped = true
	return &piped
}

// Ask implements [Prompter].
func (c *Console) Ask(ctx context.Context, question string, echo bool) (string, error) {
	fd := int(c.in.Fd())
	terminal := term.IsTerminal(fd)
	if !terminal && !c.piped {
		return "", ErrNoTerminal
	}
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	if terminal && !echo {
		restore, err := hide(fd)
		if err != nil {
			return "", fmt.Errorf("hide what is typed: %w", err)
		}
		defer restore()
	}
	fmt.Fprint(c.out, question)
	answer, err := readLine(ctx, fd)
	if !terminal || !echo || err != nil {
		fmt.Fprintln(c.out)
	}
	return answer, err
}

// hide turns off the terminal's echo, and leaves line editing and Ctrl-C on.
func hide(fd int) (restore func(), err error) {
	before, err := unix.IoctlGetTermios(fd, getTermios)
	if err != nil {
		return nil, err
	}
	hidden := *before
	hidden.Lflag &^= unix.ECHO
	if err := unix.IoctlSetTermios(fd, setTermios, &hidden); err != nil {
		return nil, err
	}
	return func() { _ = unix.IoctlSetTermios(fd, setTermios, before) }, nil
}

const (
	maxAnswer  = 1 << 20
	pollMillis = 50
)

// readLine polls before each byte. A plain read could not be cancelled, and
// would swallow the answer to the question after one that timed out.
func readLine(ctx context.Context, fd int) (string, error) {
	var line []byte
	for len(line) < maxAnswer {
		if err := ctx.Err(); err != nil {
			return "", err
		}
		ready, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, pollMillis)
		if ready == 0 || errors.Is(err, unix.EINTR) {
			continue
		}
		var b [1]byte
		n, err := unix.Read(fd, b[:])
		switch {
		case err != nil:
			return "", fmt.Errorf("read the answer: %w", err)
		case n == 0 && len(line) == 0:
			return "", ErrNoTerminal
		case n == 0 || b[0] == '\n':
			return strings.TrimSuffix(string(line), "\r"), nil
		}
		line = append(line, b[0])
	}
	return "", errors.New("the answer is longer than 1 MiB")
}
