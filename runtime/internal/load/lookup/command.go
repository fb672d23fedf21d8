package lookup

import (
	"errors"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/pystr"
	"github.com/drover-run/drover/internal/value"
)

// maxRead is the most that a command may print or a URL may hold.
const maxRead = 256 << 20

func readAll(r io.Reader) (string, error) {
	var b strings.Builder
	if n, err := io.Copy(&b, io.LimitReader(r, maxRead+1)); n <= maxRead {
		return b.String(), err
	}
	return "", problem.New("there is more to read than the limit of %d MB", maxRead>>20)
}

func pipe(c *call) ([]any, error) {
	return c.each(func(command string) ([]any, error) {
		out, err := c.shell(command)
		return []any{strings.TrimRightFunc(out, pystr.IsSpace)}, err
	})
}

func lines(c *call) ([]any, error) {
	return c.each(func(command string) ([]any, error) {
		out, err := c.shell(command)
		return splitLines(out), err
	})
}

// splitLines splits as Python splits bytes: at LF, CR and CRLF, and nowhere else.
func splitLines(text string) []any {
	if text == "" {
		return nil
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	return value.Strings(strings.Split(strings.TrimSuffix(text, "\n"), "\n"))
}

// shell runs a command in the playbook's folder. An error leaves the command out,
// as it may hold a secret.
func (c *call) shell(command string) (string, error) {
	cmd := exec.CommandContext(c.Context, "/bin/sh", "-c", command)
	cmd.Dir, cmd.Env, cmd.Stderr = c.playbookDir(), c.Environ(), c.Stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return "", err
	}
	cmd.WaitDelay = time.Second // a child of the shell may hold the pipes after it is gone
	if err := cmd.Start(); err != nil {
		return "", err
	}
	out, err := readAll(stdout)
	stdout.Close()
	if exit := cmd.Wait(); err == nil && exit != nil && !errors.Is(exit, exec.ErrWaitDelay) {
		err = problem.New("the command failed: %w", exit).Fix("run it by hand in %s", cmd.Dir)
	}
	return out, err
}
