// Package reach holds the actions for a target that is not ready for the others:
// raw, wait_for_connection and reboot.
package reach

import (
	"strings"
	"time"

	"github.com/drover-run/drover/plugins/internal/program"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Plugins lists this package's plugins, for a module to register.
var Plugins = []sdk.Plugin{
	sdk.Action[raw]("ansible.builtin.raw"),
	sdk.Action[waitForConnection]("ansible.builtin.wait_for_connection"),
	sdk.Action[reboot]("ansible.builtin.reboot"),
}

type raw struct{ line, executable string }

func (a *raw) Declare(s *sdk.Spec) {
	s.Doc("Hands a command line to the login shell, which need not be a POSIX one. It gets no environment from the task. On Windows that shell is PowerShell.")
	s.Platform(abi.AnyPlatform)
	s.String(&a.line, "free_form", "The command line.").FreeForm().Required()
	s.String(&a.executable, "executable", "A shell for the login shell to run it with.")
	s.Returns("rc", "The exit status. Any but 0 fails the task.")
	s.Returns("stdout", "The standard output; stdout_lines has it as a list.")
	s.Returns("stderr", "The standard error; stderr_lines has it as a list.")
}

func (a *raw) Run(h *sdk.Host, r *sdk.Result) error {
	run := abi.Exec{Script: a.line, Login: true, Terminal: true, Keep: true}
	if a.executable != "" && h.Windows {
		run.Shell, run.Login = a.executable, false
	} else if a.executable != "" {
		run.Script = a.executable + " -c " + sdk.Quote(a.line)
	}
	if err := h.Apply(nil, &run); err != nil {
		return err
	}
	return program.Finished(r, &run)
}

type waitForConnection struct{ connectTimeout, delay, sleep, timeout int }

func (a *waitForConnection) Declare(s *sdk.Spec) {
	s.Doc("Waits until drover can log in to the target and its shell answers.")
	s.Platform(abi.AnyPlatform)
	s.Reconnects()
	s.Int(&a.connectTimeout, "connect_timeout", "Seconds that one try may take.").Default(5)
	s.Int(&a.delay, "delay", "Seconds to wait before the first.").Default(0)
	s.Int(&a.sleep, "sleep", "Seconds to wait between tries.").Default(1)
	s.Int(&a.timeout, "timeout", "Seconds after which to give up.").Default(600)
	s.Returns("elapsed", "The seconds that it took.")
}

func (a *waitForConnection) Run(h *sdk.Host, r *sdk.Result) error {
	began := h.Now()
	h.Sleep(seconds(a.delay))
	err := retry(h, seconds(a.timeout), seconds(a.sleep), func() error {
		return h.Do(&abi.Reconnect{Timeout: seconds(a.connectTimeout)})
	})
	r.Set("elapsed", int(h.Now().Sub(began).Seconds()))
	if err != nil {
		return sdk.Errorf("timed out waiting for ping module test: %s", err.Error())
	}
	return nil
}

func seconds(n int) time.Duration { return time.Duration(max(n, 0)) * time.Second }

// retry returns nil once try does, or its last error when time is up.
func retry(h *sdk.Host, limit, pause time.Duration, try func() error) error {
	for deadline := h.Now().Add(limit); ; {
		err := try()
		left := deadline.Sub(h.Now())
		if err == nil || left <= 0 {
			return err
		}
		h.Sleep(min(max(pause, 100*time.Millisecond), left))
	}
}

// output runs a script that must succeed, and returns what it printed.
func output(h *sdk.Host, script string, timeout time.Duration) (string, error) {
	run := abi.Exec{Script: script, Timeout: timeout}
	if err := h.Do(&run); err != nil {
		return "", err
	}
	if run.Status != 0 {
		return "", sdk.Errorf("%s ended with status %d: %s", script, run.Status, strings.TrimSpace(run.Stderr))
	}
	return strings.TrimSpace(run.Stdout), nil
}
