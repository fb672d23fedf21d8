package hostfuncs

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// This file holds the operations by which a guest carries a session itself.

const (
	maxChunk = 256 << 10 // of input, in one request
	// A session lasts the whole run, so its call is as good as unlimited in length.
	servingAllowance = 1 << 20
)

func init() {
	operation([]abi.Kind{abi.Connection}, (*call).accept)
	operation([]abi.Kind{abi.Connection}, (*call).emit)
}

// A server is a connection's call, as the session that it may come to carry.
type server struct {
	ready    chan struct{} // closed at the first accept
	requests chan abi.Accept
	ended    chan struct{}
	err      error // why, once ended

	mu        sync.Mutex
	processes map[int]*servedProcess
}

func newServer() *server {
	return &server{ready: make(chan struct{}), requests: make(chan abi.Accept), ended: make(chan struct{}), processes: map[int]*servedProcess{}}
}

func (c *call) accept(op *abi.Accept) (plan, error) {
	if err := c.need(onSessions, "served"); err != nil {
		return plan{}, err
	}
	if c.allowance != servingAllowance {
		c.allowance = servingAllowance
		close(c.server.ready)
	}
	return plan{local: func(ctx context.Context) error {
		select {
		case *op = <-c.server.requests:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}}, nil
}

func (c *call) emit(op *abi.Emit) (plan, error) {
	c.server.mu.Lock()
	p := c.server.processes[op.Process]
	c.server.mu.Unlock()
	if p == nil { // released while its last words were on their way
		return plan{}, nil
	}
	return plan{local: func(ctx context.Context) error {
		defer context.AfterFunc(ctx, func() { p.exit(0, ctx.Err()) })()
		for pipe, data := range map[*io.PipeWriter]string{p.stdout: op.Stdout, p.stderr: op.Stderr} {
			if data != "" {
				_, _ = io.WriteString(pipe, data) // it fails once nobody is listening
			}
		}
		if op.Exited {
			p.exit(op.Status, nil)
		}
		return nil
	}}, nil
}

func (s *server) request(ctx context.Context, r abi.Accept) error {
	select {
	case s.requests <- r:
		return nil
	case <-s.ended:
		return s.err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (s *server) start(ctx context.Context, argv []string) (*transport.Stream, error) {
	p := &servedProcess{server: s, id: int(lastID.Add(1)), exited: make(chan struct{})}
	stream := &transport.Stream{Stdin: p, Exited: p.exited, Status: func() (int, error) { return p.status, p.err }, Close: p.release}
	stream.Stdout, p.stdout = io.Pipe()
	stream.Stderr, p.stderr = io.Pipe()
	s.mu.Lock()
	s.processes[p.id] = p
	s.mu.Unlock()
	if err := s.request(ctx, abi.Accept{Request: abi.Start, Process: p.id, Argv: argv}); err != nil {
		p.forget()
		return nil, &transport.UnreachableError{Cause: err}
	}
	return stream, nil
}

// end says that the call is over, and with it every process's bytes.
func (s *server) end(err error) {
	s.err = err
	close(s.ended)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.processes {
		p.exit(0, err)
	}
}

// A servedProcess is also its own standard input.
type servedProcess struct {
	server         *server
	id             int
	stdout, stderr *io.PipeWriter

	once   sync.Once
	exited chan struct{}
	status int
	err    error
}

func (p *servedProcess) Write(data []byte) (written int, err error) {
	for written < len(data) && err == nil {
		chunk := data[written:min(len(data), written+maxChunk)]
		if err = p.server.request(context.Background(), abi.Accept{Request: abi.Input, Process: p.id, Data: string(chunk)}); err == nil {
			written += len(chunk)
		}
	}
	return written, err
}

func (p *servedProcess) Close() error {
	return p.server.request(context.Background(), abi.Accept{Request: abi.EOF, Process: p.id})
}

func (p *servedProcess) exit(status int, err error) {
	p.once.Do(func() {
		p.status, p.err = status, err
		p.stdout.Close()
		p.stderr.Close()
		close(p.exited)
	})
}

func (p *servedProcess) forget() {
	p.exit(0, errors.New("the process was released"))
	p.server.mu.Lock()
	defer p.server.mu.Unlock()
	delete(p.server.processes, p.id)
}

func (p *servedProcess) release() {
	p.forget()
	ctx, cancel := context.WithTimeout(context.Background(), pipeGrace)
	defer cancel()
	_ = p.server.request(ctx, abi.Accept{Request: abi.Release, Process: p.id}) // a guest that is not listening loses only the hint
}

// A servedSession ends its guest's call when it is closed.
type servedSession struct {
	transport.Session
	cancel context.CancelFunc
	ended  <-chan struct{}
}

func (s *servedSession) Close() error {
	err := s.Session.Close()
	s.cancel()
	<-s.ended
	return err
}
