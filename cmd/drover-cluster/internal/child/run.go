package child

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
)

// A Process is how to run a Request.
type Process struct {
	Dir      string
	Env      []string
	Leases   <-chan Lease          // may be nil
	Progress func(launch.Progress) // may be nil
	Log      io.Writer             // takes the run's log, in whole records; may be nil
	// Approve answers a strategy's question, unless ctx ends first. It is needed if the request Asks.
	Approve func(ctx context.Context, question string) bool
}

// ErrNoResult is the error of a process that began, and may have done anything.
var ErrNoResult = errors.New("the slice's process ended without a result")

// Run returns once the process is gone. Only its lease ends it: ctx is for Approve.
func (p Process) Run(ctx context.Context, r Request) (*Result, error) {
	cmd, requests, replies, err := p.start()
	if err != nil {
		return nil, fmt.Errorf("cannot start a process: %w", err)
	}
	defer requests.Close()
	defer replies.Close()

	// The process ends itself. This is for one that is stuck.
	overdue := time.AfterFunc(time.Until(r.Lease.Until)+r.Grace, func() { _ = cmd.Process.Kill() })
	defer overdue.Stop()
	done := make(chan struct{})
	defer close(done)
	answers := make(chan answer)
	go func() {
		out := json.NewEncoder(requests)
		for err := out.Encode(r); err == nil; {
			select {
			case lease := <-p.Leases:
				overdue.Reset(time.Until(lease.Until) + r.Grace)
				err = out.Encode(update{Lease: &lease})
			case a := <-answers:
				err = out.Encode(update{Answer: &a})
			case <-done:
				return
			}
		}
	}()

	withdraw := func() {}
	defer func() { withdraw() }()
	for in := json.NewDecoder(replies); ; {
		var said reply
		switch err := in.Decode(&said); {
		case err != nil:
			return nil, errors.Join(ErrNoResult, cmd.Wait())
		case said.Result != nil:
			_ = cmd.Wait() // how it ends after that changes nothing
			return said.Result, nil
		case said.Question != nil:
			withdraw()
			withdraw = p.ask(ctx, *said.Question, answers)
		case said.Log != nil && p.Log != nil:
			_, _ = p.Log.Write(said.Log) // a log says itself what it has lost
		case said.Progress != nil && p.Progress != nil:
			p.Progress(*said.Progress)
		}
	}
}

// ask has a question answered in the background, until it is withdrawn.
func (p Process) ask(ctx context.Context, q question, answers chan<- answer) (withdraw func()) {
	ctx, cancel := context.WithCancel(ctx)
	var asking sync.WaitGroup
	asking.Go(func() {
		select {
		case answers <- answer{q.Number, p.Approve(ctx, q.Text)}:
		case <-ctx.Done():
		}
	})
	return func() {
		cancel()
		asking.Wait()
	}
}

func (p Process) start() (cmd *exec.Cmd, requests, replies *os.File, err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, nil, nil, err
	}
	theirRequests, requests, err := os.Pipe()
	if err != nil {
		return nil, nil, nil, err
	}
	defer theirRequests.Close()
	replies, theirReplies, err := os.Pipe()
	if err != nil {
		return nil, nil, nil, errors.Join(err, requests.Close())
	}
	defer theirReplies.Close()

	cmd = exec.Command(self, Command)
	cmd.Dir, cmd.Env, cmd.Stderr = p.Dir, p.Env, os.Stderr
	cmd.ExtraFiles = []*os.File{theirRequests, theirReplies}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // a Ctrl-C is for the worker to interpret
	if err := cmd.Start(); err != nil {
		return nil, nil, nil, errors.Join(err, requests.Close(), replies.Close())
	}
	return cmd, requests, replies, nil
}
