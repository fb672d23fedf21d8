package task

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/internal/pystr"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/journal"
	"github.com/drover-run/drover/transport"
)

func asyncStatus(c *call, args value.Dict) (*result, error) {
	id, mode, dir := c.Text("jid", args.At("jid"), ""), c.Text("mode", args.At("mode"), "status"), c.asyncDir()
	switch {
	case c.Err != nil:
		return nil, c.Err
	case id == "":
		return nil, problem.New("missing required arguments: jid")
	case mode != "status" && mode != "cleanup":
		return nil, problem.New("value of mode must be one of: status, cleanup, got: %s", mode)
	}
	values, err := c.outside(journal.Act{Args: []any{args}}, func(ctx context.Context) (value.Dict, error) {
		v, ok := c.runner.background.Load(id)
		if !ok {
			return c.leftJob(ctx, id, dir, mode == "cleanup")
		}
		switch b, _ := v.(*background); {
		case mode == "cleanup":
			if b.finished() {
				c.runner.background.Delete(id)
			}
			return value.DictOf("ansible_job_id", id, "erased", path.Join(dir, id)), nil
		case b.finished():
			return b.values.Merge(b.state(true)), b.err
		default:
			return b.state(false), nil
		}
	})
	if err != nil {
		return nil, err
	}
	return fromTarget(withOutput("", "").Merge(values)), nil
}

// leftJob reads the target's record of a command that was left running.
func (c *call) leftJob(ctx context.Context, id, dir string, clean bool) (value.Dict, error) {
	target, err := c.target()
	if err != nil {
		return value.Dict{}, err
	}
	var stdout, stderr boundedText
	poll := &transport.Poll{ID: id, Dir: dir, Stdout: &stdout, Stderr: &stderr, Clean: clean}
	if err := target.Do(ctx, poll); err != nil {
		return value.Dict{}, err
	}
	failed := func(msg string) value.Dict {
		return jobState(id, path.Join(dir, id), true).Set("failed", true).Set("msg", msg)
	}
	switch {
	case errors.Is(poll.Err, fs.ErrNotExist):
		return failed("could not find job"), nil
	case poll.Err != nil:
		return value.Dict{}, poll.Err
	case clean:
		return value.DictOf("ansible_job_id", id, "erased", poll.Path), nil
	case poll.State == transport.Running:
		return jobState(id, poll.Path, false), nil
	case poll.State == transport.TimedOut:
		return failed("Timeout exceeded"), nil
	case poll.State == transport.Lost:
		return failed(errLost.Error()), nil
	}

	const layout = "2006-01-02 15:04:05.000000"
	cmd, _ := pyjson.Decode([]byte(poll.Note))
	msg := ""
	if poll.Status != 0 {
		msg = "non-zero return code"
	}
	return jobState(id, poll.Path, true).
		Merge(withOutput(strings.TrimRight(stdout.String(), "\r\n"), strings.TrimRight(stderr.String(), "\r\n"))).
		Merge(value.DictOf("changed", true, "rc", poll.Status, "cmd", cmd, "msg", msg,
			"start", poll.Started.Format(layout), "end", poll.Ended.Format(layout),
			"delta", value.Delta(poll.Ended.Sub(poll.Started).Microseconds()).String())), nil
}

func withOutput(stdout, stderr string) value.Dict {
	lines := func(text string) []any { return value.Strings(pystr.SplitLines(text, false)) }
	return value.DictOf("stdout", stdout, "stderr", stderr, "stdout_lines", lines(stdout), "stderr_lines", lines(stderr))
}

// maxJobOutput is the most that async_status keeps of each of a job's outputs.
const maxJobOutput = 64 << 20

type boundedText struct{ text strings.Builder }

func (b *boundedText) String() string { return b.text.String() }

func (b *boundedText) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > maxJobOutput {
		return 0, fmt.Errorf("the job printed more than %d MiB: redirect its output to a file", maxJobOutput>>20)
	}
	return b.text.Write(p)
}
