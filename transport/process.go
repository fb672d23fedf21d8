package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"slices"
	"time"

	"github.com/drover-run/drover/transport/internal/shell"
)

// A Process is a target that a program on the controller leads to, such as a
// container. The zero Process is the controller itself.
type Process struct {
	// Argv runs the program and arguments that are appended to it, with its own
	// input and outputs: for example "docker exec -i web".
	Argv []string
	// TerminalArgv does so with a terminal, for become methods that need one.
	TerminalArgv []string
	Dir          string        // where Argv starts
	Shell        string        // the target's POSIX shell; /bin/sh if empty
	Timeout      time.Duration // to get a shell
}

// Process returns a session with the target p.
func (d *Dialer) Process(p Process) Session {
	p.Shell = cmp.Or(p.Shell, defaultShell)
	return newSession(d, processCarrier(p), p.Shell, p.Timeout)
}

type processCarrier Process

func (p processCarrier) start(_ context.Context, how launch) (*shell.Stream, error) {
	prefix, spawn := p.Argv, shell.Spawn
	if how.terminal {
		if prefix, spawn = p.TerminalArgv, shell.SpawnOnTerminal; len(prefix) == 0 && len(p.Argv) > 0 {
			return nil, errors.New("the become method needs a terminal, and this connection can't give one")
		}
	}
	argv := append(slices.Clone(prefix), p.Shell)
	if how.command != "" {
		argv = append(argv, "-c", how.command)
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = p.Dir
	return spawn(cmd)
}

func (p processCarrier) dial(ctx context.Context, address string) (net.Conn, error) {
	if len(p.Argv) > 0 {
		return nil, fmt.Errorf("%s can't open a network connection from the target: %w", p.Argv[0], errors.ErrUnsupported)
	}
	return new(net.Dialer).DialContext(ctx, "tcp", address)
}

func (processCarrier) disconnect() {}
