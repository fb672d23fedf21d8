package task

import (
	"context"
	"errors"
	"io/fs"
	"path"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/transport"
)

func asyncStatus(x *execution, args value.Dict) (*result, error) {
	id, mode, dir := x.eval.Text("jid", args.At("jid"), ""), x.eval.Text("mode", args.At("mode"), "status"), x.asyncDir()
	switch {
	case x.eval.Err != nil:
		return nil, x.eval.Err
	case id == "":
		return nil, problem.New("missing required arguments: jid")
	case mode != "status" && mode != "cleanup":
		return nil, problem.New("value of mode must be one of: status, cleanup, got: %s", mode)
	case x.check && mode == "cleanup":
		return &result{values: value.DictOf("skipped", true, "msg", "a job's record is not erased in check mode")}, nil
	}
	values, err := x.outside(Act{Args: []any{args}}, func(ctx context.Context) (value.Dict, error) {
		v, ok := x.runner.background.Load(id)
		if !ok {
			return x.leftJob(ctx, id, dir, mode == "cleanup")
		}
		switch b, _ := v.(*background); {
		case mode == "cleanup":
			if b.finished() {
				x.runner.background.Delete(id)
			}
			if _, err := readRecord(ctx, hostfuncs.Gate(b.Target, x.check), b.dir, id, true); !errors.Is(err, fs.ErrNotExist) && err != nil {
				return value.Dict{}, err
			}
			return value.DictOf("ansible_job_id", id, "erased", path.Join(b.dir, id)), nil
		case b.finished():
			return b.values.Merge(b.state(true)), b.err
		default:
			return b.state(false), nil
		}
	})
	if err != nil {
		return nil, err
	}
	return fromTarget(value.DictOf("started", false, "finished", false, "stdout", "", "stderr", "", "stdout_lines", []any{}, "stderr_lines", []any{}).Merge(values)), nil
}

// leftJob reads the target's record of a command that was left running.
func (x *execution) leftJob(ctx context.Context, id, dir string, clean bool) (value.Dict, error) {
	target, err := x.gatedTarget()
	if err != nil {
		return value.Dict{}, err
	}
	if dir, err = jobsFolder(ctx, target, dir); err != nil {
		return value.Dict{}, err
	}
	job := &endedJob{Target: target}
	poll := &job.poll
	*poll = transport.Poll{ID: id, Dir: dir, Stdout: &job.stdout, Stderr: &job.stderr, Clean: clean}
	if err := target.Do(ctx, poll); err != nil {
		return value.Dict{}, err
	}
	failed := func(msg string) value.Dict {
		return jobState(id, path.Join(dir, id), true).Set("failed", true).Set("msg", msg)
	}
	switch {
	case errors.Is(poll.Err, fs.ErrNotExist):
		if record, err := readRecord(ctx, target, dir, id, clean); !errors.Is(err, fs.ErrNotExist) {
			return record, err
		}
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
	values, err := job.result(ctx, x.runner.Plugins)
	return values.Merge(jobState(id, poll.Path, true)), err
}
