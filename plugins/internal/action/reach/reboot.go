package reach

import (
	"errors"
	"strings"
	"time"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// bootTime prints what differs after a reboot, on Linux or else on a BSD.
const bootTime = "cat /proc/sys/kernel/random/boot_id 2>/dev/null || /sbin/sysctl kern.boottime"

type reboot struct {
	before, after, timeout, connectTimeout int
	message, command, bootTime, test       string
	searchPaths                            []string
}

func (a *reboot) Declare(s *sdk.Spec) {
	s.Doc("Reboots the target, and waits until it has come back.")
	s.CheckMode()
	s.Reconnects()
	s.Int(&a.before, "pre_reboot_delay", "Seconds for shutdown to wait, which it rounds down to minutes.").Default(0)
	s.Int(&a.after, "post_reboot_delay", "Seconds to wait before looking for the target.").Default(0)
	s.Int(&a.timeout, "reboot_timeout", "Seconds for it to come back, and again for test_command to succeed.").Aliases("reboot_timeout_sec").Default(600)
	s.Int(&a.connectTimeout, "connect_timeout", "Seconds that one try at logging in may take.").Aliases("connect_timeout_sec")
	s.String(&a.test, "test_command", "What must succeed before the target counts as ready.").Default("whoami")
	s.String(&a.message, "msg", "What shutdown tells the users.").Default("Reboot initiated by Ansible")
	s.Strings(&a.searchPaths, "search_paths", "Where to look for shutdown, or for reboot_command.").
		Default([]any{"/sbin", "/bin", "/usr/sbin", "/usr/bin", "/usr/local/sbin"})
	s.String(&a.bootTime, "boot_time_command", "What prints something that each boot changes.")
	s.String(&a.command, "reboot_command", "What to run in place of shutdown. It gets neither the delay nor msg.")
	s.Returns("rebooted", "Whether the target was told to reboot.")
	s.Returns("elapsed", "The seconds that it took.")
}

func (a *reboot) Run(h *sdk.Host, r *sdk.Result) error {
	r.Set("rebooted", false)
	r.Set("elapsed", 0)
	var route abi.Route
	if err := h.Do(&route); err != nil {
		return err
	}
	if route.Connection == "local" {
		return sdk.Errorf("Running reboot with local connection would reboot the control node.")
	}
	if h.Check {
		r.Changed = true
		r.Set("rebooted", true)
		return nil
	}
	if a.bootTime == "" {
		a.bootTime = bootTime
	}
	previous, err := output(h, a.bootTime, 0)
	if err != nil {
		return err
	}
	began := h.Now()
	if err := a.shutDown(h); err != nil {
		return err
	}
	r.Set("rebooted", true)
	err = a.await(h, previous)
	r.Changed = err == nil
	r.Set("elapsed", int(h.Now().Sub(began).Seconds()))
	return err
}

func (a *reboot) shutDown(h *sdk.Host) error {
	line, err := a.commandLine(h)
	if err != nil {
		return err
	}
	run := abi.Exec{Script: line}
	switch err := h.Apply(nil, &run); {
	case errors.Is(err, abi.ErrUnreachable): // it went down before it could answer
	case err != nil:
		return err
	case run.Status > 0:
		return sdk.Errorf("Reboot command failed. Error was: '%s, %s'", strings.TrimSpace(run.Stdout), strings.TrimSpace(run.Stderr))
	}
	return nil
}

// commandLine finds the program. On Alpine, which has no shutdown, it is reboot.
func (a *reboot) commandLine(h *sdk.Host) (string, error) {
	program, arguments, _ := strings.Cut(strings.TrimSpace(a.command), " ")
	if strings.HasPrefix(program, "/") {
		return a.command, nil
	}
	if program == "" {
		alpine := abi.Stat{Path: "/etc/alpine-release"}
		if err := h.Do(&alpine); err != nil {
			return "", err
		}
		if program = "reboot"; alpine.Entry.Kind == abi.Absent {
			program, arguments = "shutdown", sdk.Sprintf("-r +%d %s", max(a.before, 0)/60, sdk.Quote(a.message))
		}
	}
	var stats []abi.Op
	for _, folder := range a.searchPaths {
		stats = append(stats, &abi.Stat{Path: folder + "/" + program, Follow: true})
	}
	if err := h.Do(stats...); errors.Is(err, abi.ErrUnreachable) {
		return "", err
	}
	for _, op := range stats {
		if stat := op.(*abi.Stat); stat.Entry.Kind == abi.File {
			return sdk.Quote(stat.Path) + " " + arguments, nil
		}
	}
	return "", sdk.Errorf("Unable to find command \"%s\" in search paths: %s", program, strings.Join(a.searchPaths, ", ")).
		Fix("set search_paths, or give reboot_command a full path")
}

func (a *reboot) await(h *sdk.Host, previous string) error {
	h.Sleep(seconds(a.after))
	limit := seconds(a.timeout)
	fresh := false // the connection was made since the boot, and has not failed
	ask := func(script string) (string, error) {
		if !fresh {
			if err := h.Do(&abi.Reconnect{Timeout: seconds(a.connectTimeout)}); err != nil {
				return "", err
			}
		}
		fresh = false
		return output(h, script, max(limit, time.Second))
	}
	err := retry(h, limit, time.Second, func() error {
		current, err := ask(a.bootTime)
		if err == nil && (current == "" || current == previous) {
			return errors.New("the target has not rebooted")
		}
		return err
	})
	if err != nil {
		return sdk.Errorf("Timed out waiting for last boot time check (timeout=%d): %s", a.timeout, err.Error())
	}
	fresh = true
	err = retry(h, limit, time.Second, func() error {
		_, err := ask(a.test)
		return err
	})
	if err != nil {
		return sdk.Errorf("Timed out waiting for post-reboot test command (timeout=%d): %s", a.timeout, err.Error())
	}
	return nil
}
