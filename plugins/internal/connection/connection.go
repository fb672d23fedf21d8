// Package connection holds the built-in ways to reach a host. Each turns the
// host's variables into a session that the host holds.
package connection

import (
	"slices"
	"time"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Plugins lists this package's plugins, for a module to register.
var Plugins = []sdk.Plugin{
	sdk.Connection[ssh]("ansible.builtin.ssh", "smart", "paramiko", "ansible.builtin.paramiko_ssh"),
	sdk.Connection[openssh]("openssh"),
	sdk.Connection[local]("ansible.builtin.local"),
	sdk.Connection[docker]("community.docker.docker"),
	sdk.Connection[podman]("containers.podman.podman"),
}

// A shell is what the variables say about the target's shell.
type shell struct{ kind, program string }

func (sh *shell) declare(s *sdk.Spec) {
	s.String(&sh.kind, "shell_type", "The login shell's family. Drover starts a POSIX shell from any of these.").
		From("ansible_shell_type").Choices("sh", "csh", "fish").Default("sh")
	s.String(&sh.program, "shell", "The target's POSIX shell.").From("ansible_shell_executable").Default("/bin/sh")
}

// posix returns the shell to run. With another family, program is not one.
func (sh *shell) posix() string {
	if sh.kind != "sh" {
		return ""
	}
	return sh.program
}

type local struct {
	shell
	dir string
}

func (l *local) Declare(s *sdk.Spec) {
	s.Doc("Acts on the controller, as the user who runs drover.")
	s.String(&l.dir, "dir", "Where commands start.").From("playbook_dir")
	l.declare(s)
}

func (l *local) Connect(c *sdk.Call) (abi.Handle, error) {
	open := abi.OpenLocal{Dir: l.dir, Shell: l.posix()}
	err := c.Do(&open)
	return open.Session, err
}

// CheckTimes refuses a negative time, which the ABI would carry as none at all.
func CheckTimes(times ...time.Duration) error {
	if least := slices.Min(times); least < 0 {
		return sdk.Errorf("a time-out or back-off of %v seconds is negative", least.Seconds()).Fix("give a positive number, or unset it")
	}
	return nil
}
