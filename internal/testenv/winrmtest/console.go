package winrmtest

import (
	"errors"
	"io"
	"slices"
)

// A console is a shell of cmd's, with one command. Here sh reads the command line,
// and powershell.exe is pwsh.
type console struct {
	*shell
	powerShell []string
	stdin      io.WriteCloser
}

func newConsole(sh *shell, q *request, powerShell []string) (*console, error) {
	if find(q.Header.Options, "WINRS_CODEPAGE") != "65001" {
		return nil, errors.New("the only code page here is UTF-8")
	}
	return &console{shell: sh, powerShell: powerShell}, nil
}

func (c *console) command(q *request) (id string, err error) {
	const maxLine = 8191 // cmd.exe's
	program, arguments := q.Body.CommandLine.Command, q.Body.CommandLine.Arguments
	if len(program+" "+arguments) > maxLine {
		return "", errors.New("the command line is too long")
	}
	argv := []string{program}
	if program == "powershell.exe" {
		argv = c.powerShell
	}
	id = newID()
	out := c.newOutput(id)
	cmd := process(c.life, append([]string{"/bin/sh", "-c", `exec "$@" ` + arguments, "sh"}, argv...)...)
	cmd.Stdout, cmd.Stderr = writer{out, "stdout"}, writer{out, "stderr"}
	if c.stdin, err = cmd.StdinPipe(); err != nil {
		return "", err
	}
	if err := cmd.Start(); err != nil {
		return "", err
	}
	c.running.Go(func() {
		_ = cmd.Wait() // the status says enough
		out.finish(cmd.ProcessState.ExitCode())
	})
	return id, nil
}

func (c *console) send(input stream) error {
	if _, ok := c.outputs.Load(input.Command); !ok || input.Name != "stdin" {
		return errors.New("there is no such input")
	}
	if _, err := c.stdin.Write(input.Data); err != nil || !input.End {
		return err
	}
	return c.stdin.Close()
}

func (c *console) terminate(string) error {
	c.close()
	return nil
}

// A writer cuts an output into parts that fit the smallest envelope, with no regard
// for characters.
type writer struct {
	*output
	name string
}

func (w writer) Write(p []byte) (int, error) {
	for part := range slices.Chunk(p, 4096) {
		w.add(w.name, part)
	}
	return len(p), nil
}
