package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

// launchOverhead holds the sample job of "drover-cluster dev" against a plain run of
// its playbook.
func launchOverhead(l *lab) (err error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	dir, address := filepath.Join(l.dir, "cluster"), free.Addr().String()
	free.Close()
	program := filepath.Join(l.root, "bin/drover-cluster")
	dev := exec.Command(program, "dev", "--dir", dir, "--address", address)
	if err := dev.Start(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, dev.Process.Signal(syscall.SIGTERM), dev.Wait()) }()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(200 * time.Millisecond) {
		if _, err := l.output(program, "workers", "--address", address); err == nil {
			break
		} else if time.Now().After(deadline) || l.ctx.Err() != nil {
			return fmt.Errorf("%w\n  fix: put Temporal's CLI on PATH", err)
		}
	}

	const row = "a command on 6 local hosts"
	plain := func() (*exec.Cmd, error) {
		cmd := exec.CommandContext(l.ctx, l.runners[0].command[0], "run", "project/site.toml", "-i", "hosts.ini")
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "DROVER_JOURNAL=false") // as a slice keeps none
		return cmd, nil
	}
	trials := []trial{
		{row: row, by: "drover", command: plain},
		{row: row, by: "drover-cluster, in 2 slices", command: l.program(program, "launch", "hello", "--key", filepath.Join(dir, "key"), "--address", address)},
	}
	if _, err := l.once(trials[1]); err != nil {
		return err
	}
	group, err := l.table(trials...)
	if err == nil {
		l.atMost("a launch, from the command to its recap", (group[1].wall - group[0].wall).Seconds(), 1, "s longer than drover run")
	}
	return err
}
