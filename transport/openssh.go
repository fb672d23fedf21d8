package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"slices"
	"strconv"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/transport/internal/shell"
)

// A systemCarrier runs the system's ssh for each process on the target.
type systemCarrier struct {
	dialer        *Dialer
	program, host string
	args          []string
	sh            string
}

func newSystemCarrier(d *Dialer, t SSH, args []string, sh string) (systemCarrier, error) {
	if t.Password != "" || t.Passphrase != "" || t.Key != "" {
		return systemCarrier{}, problem.New("the openssh connection takes no password, passphrase or key's text").Fix("use the ssh connection, or an agent")
	}
	// Its shells are long-lived already, and a shared master would outlive a reset.
	args = slices.Concat([]string{"-o", "ControlPath=none", "-o", "EscapeChar=none"}, args,
		[]string{"-o", "ServerAliveInterval=15", "-o", "ServerAliveCountMax=4", "-o", "ConnectionAttempts=" + strconv.Itoa(t.Retries+1)})
	return systemCarrier{d, cmp.Or(t.Program, "ssh"), t.Host, args, sh}, nil
}

func (c systemCarrier) command(flags []string, rest ...string) *exec.Cmd {
	c.dialer.clients.Add(1)
	return exec.Command(c.program, slices.Concat(c.args, flags, []string{"--", c.host}, rest)...)
}

func (c systemCarrier) start(_ context.Context, how launch) (*shell.Stream, error) {
	flag := "-T"
	if how.terminal {
		flag = "-tt"
	}
	return spawnSSH(c.command([]string{flag}, how.loginCommand(c.sh)))
}

func (c systemCarrier) subsystem(_ context.Context, name string) (*shell.Stream, error) {
	return spawnSSH(c.command([]string{"-T", "-s"}, name))
}

func spawnSSH(cmd *exec.Cmd) (*shell.Stream, error) {
	stream, err := shell.Spawn(cmd)
	if err != nil {
		return nil, err
	}
	status, release := stream.Status, stream.Close
	stream.Status = func() (int, error) {
		if status, err := status(); status != 255 {
			return status, err
		}
		return 0, errors.New("ssh failed")
	}
	stream.Close = func() {
		release()
		_ = cmd.Process.Kill() // it would wait for the command, if it has not ended
	}
	return stream, nil
}

// dial is unsupported because ssh -W does not say when it has connected.
func (systemCarrier) dial(context.Context, string) (net.Conn, error) {
	return nil, fmt.Errorf("openssh can't open a network connection from the target: %w", errors.ErrUnsupported)
}

func (systemCarrier) disconnect() {}
