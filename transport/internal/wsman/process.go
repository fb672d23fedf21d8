package wsman

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/drover-run/drover/transport/internal/powershell"
	"github.com/drover-run/drover/transport/internal/shell"
)

// A process is the one command of a shell of cmd's.
type process struct {
	shell   *remoteShell
	id      string
	ctx     context.Context // ends when it is closed
	exited  chan struct{}
	status  int
	failure error
}

// Start runs a program in a shell of its own. The arguments go through cmd.exe as
// they are. Closing the stream ends the process, unless the connection was lost.
// ctx covers only the start.
func (c *Client) Start(ctx context.Context, program string, args ...string) (*shell.Stream, error) {
	s := &remoteShell{client: c, resource: shellURI + "/cmd"}
	const utf8 = "65001"
	err := s.create(ctx, option("WINRS_NOPROFILE", "FALSE")+option("WINRS_CODEPAGE", utf8),
		tag("rsp:Shell", tag("rsp:InputStreams", "stdin")+tag("rsp:OutputStreams", "stdout stderr")))
	if err != nil {
		return nil, err
	}
	id, err := s.command(ctx, "", option("WINRS_CONSOLEMODE_STDIN", "FALSE")+option("WINRS_SKIP_CMD_SHELL", "FALSE"), text(program), text(strings.Join(args, " ")))
	if err != nil {
		s.close("")
		return nil, err
	}

	life, cancel := context.WithCancel(context.WithoutCancel(ctx))
	p := &process{shell: s, id: id, ctx: life, exited: make(chan struct{})}
	stdout, stdoutWriter := io.Pipe()
	stderr, stderrWriter := io.Pipe()
	go func() {
		p.status, p.failure = p.relay(stdoutWriter, stderrWriter)
		close(p.exited)
		stdoutWriter.CloseWithError(p.failure)
		stderrWriter.Close()
	}()
	end := sync.OnceFunc(func() {
		cancel()
		stdout.Close()
		stderr.Close()
		<-p.exited
		s.close(id)
	})
	status := func() (int, error) { return p.status, p.failure }
	return &shell.Stream{Stdin: p, Stdout: stdout, Stderr: stderr, Exited: p.exited, Status: status, Kill: end, Close: end}, nil
}

// relay passes on the outputs until the process ends. Its asking also keeps the
// shell from being deleted as idle.
func (p *process) relay(stdout, stderr io.Writer) (status int, err error) {
	for {
		out, err := p.shell.receive(p.ctx, p.id, "stdout stderr")
		if err == nil && len(out.stderr) > 0 {
			_, err = stderr.Write(out.stderr)
		}
		if err == nil && len(out.stdout) > 0 {
			_, err = stdout.Write(out.stdout)
		}
		if err != nil || out.done {
			return out.status, err
		}
	}
}

// Write gives the process input.
func (p *process) Write(data []byte) (n int, err error) {
	select {
	case <-p.exited:
		if p.failure != nil {
			return 0, fmt.Errorf("%w: %w", powershell.ErrGone, p.failure)
		}
		return 0, powershell.ErrGone
	default:
	}
	var doubt error
	for chunk := range slices.Chunk(data, max(1, p.shell.client.room(p.shell.resource))) {
		switch err := p.shell.send(p.ctx, p.id, chunk, false); {
		case isFault(err, timedOut):
			doubt = fmt.Errorf("%w: %w", powershell.ErrUnconfirmed, err)
		case err != nil && n == 0:
			return 0, unstarted(err)
		case err != nil:
			return n, err
		}
		n += len(chunk)
	}
	return n, doubt
}

// Close ends the input.
func (p *process) Close() error { return p.shell.send(p.ctx, p.id, nil, true) }
