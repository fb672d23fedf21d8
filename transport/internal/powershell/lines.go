package powershell

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/drover-run/drover/transport/internal/shell"
)

const (
	maxLine = 16 << 20
	// linger is how long an ended process's output may go on arriving. Its children
	// can hold that open for ever.
	linger = 2 * time.Second
)

// Lines talks with a process a line at a time, and can give up waiting for it.
// One goroutine uses it.
type Lines struct {
	stream *shell.Stream
	lines  chan []byte
	ended  chan struct{} // closed once there are no more lines, and failure is set
	closed chan struct{}

	failure error

	mu    sync.Mutex
	noise shell.Tail
}

// NewLines takes over a process's streams.
func NewLines(stream *shell.Stream) *Lines {
	l := &Lines{stream: stream, lines: make(chan []byte), ended: make(chan struct{}), closed: make(chan struct{})}
	go io.Copy(l, stream.Stderr) //nolint:errcheck // the other output tells of the end
	go l.read()
	return l
}

func (l *Lines) read() {
	defer close(l.ended)
	scanner := bufio.NewScanner(l.stream.Stdout)
	scanner.Buffer(nil, maxLine)
	for scanner.Scan() {
		select {
		case l.lines <- bytes.Clone(scanner.Bytes()):
		case <-l.closed:
			return
		}
	}
	l.failure = scanner.Err()
}

// Write keeps text that is no part of the protocol, as it may explain an end.
func (l *Lines) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.noise.Write(p)
}

// Send writes a line, which has its line end.
func (l *Lines) Send(ctx context.Context, line []byte) error {
	select {
	case <-l.ended:
		return fmt.Errorf("%w: %w", ErrGone, l.end())
	default:
	}
	written := make(chan error, 1)
	go func() {
		_, err := l.stream.Stdin.Write(line)
		written <- err
	}()
	select {
	case err := <-written:
		if errors.Is(err, io.EOF) {
			return l.end()
		}
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Next returns the next line, without its end.
func (l *Lines) Next(ctx context.Context) ([]byte, error) {
	var abandon <-chan time.Time
	for exited := l.stream.Exited; ; {
		select {
		case line := <-l.lines:
			return line, nil
		case <-exited:
			exited, abandon = nil, time.After(linger)
		case <-abandon:
			return nil, l.end()
		case <-l.ended:
			if l.failure != nil {
				return nil, l.failure
			}
			return nil, l.end()
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// end says why the process no longer talks.
func (l *Lines) end() (err error) {
	select {
	case <-l.stream.Exited:
		var status int
		if status, err = l.stream.Status(); err == nil {
			err = fmt.Errorf("PowerShell ended with status %d", status)
		}
	case <-time.After(linger):
		err = errors.New("PowerShell closed its output")
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if said := l.noise.String(); said != "" {
		return fmt.Errorf("%w: %s", err, said)
	}
	return err
}

// Close lets go of the process, which ends when it finds its input closed.
func (l *Lines) Close() {
	close(l.closed)
	l.stream.Close()
}
