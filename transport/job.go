package transport

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/drover-run/drover/transport/internal/shell"
)

// jobFolder returns text that sets $_dj to a job's folder.
func jobFolder(id, dir string) string {
	dir = cmp.Or(dir, "~/.ansible_async")
	if first, rest, _ := strings.Cut(dir, "/"); isTilde(first) {
		return "_dj=" + first + "/" + shell.Quote(strings.TrimPrefix(rest+"/"+id, "/"))
	}
	return "_dj=" + word(dir+"/"+id) + `; case $_dj in ./*) _dj=$PWD/$_dj ;; esac`
}

func (b *batch) addJob(ctx context.Context, op *Exec) error {
	what := "the folder of job " + op.Job.ID
	b.change(op, what, shell.Job, jobFolder(op.Job.ID, op.Job.Dir)+`; _djob "$_dj" `+shell.Quote(op.Job.Note)+` && _dt=$_dj/stdin`)
	if op.Stdin != nil {
		if err := b.upload(ctx, op, what, op.Stdin); err != nil {
			return err
		}
	}
	prelude, argv := b.command(op)
	supervisor := shell.Quote((shell.Kill | shell.Supervise).Text())
	text := fmt.Sprintf(`(%s_ddetach %s "$_dj" %.0f %s); _dran $? || rm -rf "$_dj"`, prelude, supervisor, math.Ceil(op.Timeout.Seconds()), argv)
	b.add(shell.Exec|shell.Job, text, func(ctx context.Context) error {
		if err := b.readExec(ctx, op); err != nil || op.Err != nil || op.Status == 0 {
			return err
		}
		op.Err = fmt.Errorf("job %s could not start", op.Job.ID)
		return nil
	})
	return nil
}

func (b *batch) addPoll(op *Poll) {
	clean, needs := "", shell.Job
	if op.Clean {
		clean, needs = `; rm -rf "$_dj"`, needs|shell.Change
	}
	text := jobFolder(op.ID, op.Dir) + `; if _dpoll "$_dj"; then _dsay 0; cat "$_dj/stdout"; _dsay 0; cat "$_dj/stderr"` + clean + `; _dsay 0; else _dsay 1; fi`
	b.add(needs, text, func(ctx context.Context) error {
		var text strings.Builder
		reply, err := b.look(ctx, op, &sink{w: &text, limit: maxRequest}, b.dialer.stall)
		if err != nil {
			return err
		}
		op.Path, op.Note, _ = strings.Cut(text.String(), "\x00")
		if op.Err = op.parse(reply.Notes); reply.Status != 0 {
			return nil
		}
		b.unrepeatable = true
		for _, w := range []io.Writer{op.Stdout, op.Stderr} {
			out := sink{w: w}
			if _, err := b.look(ctx, op, &out, b.dialer.stall); err != nil {
				return err
			}
			op.Err = cmp.Or(op.Err, out.err)
		}
		return nil
	})
}

func (op *Poll) parse(notes map[string]string) error {
	instant := func(text string) time.Time {
		seconds, _ := strconv.ParseInt(text, 10, 64) // a full disk may have left it empty
		return time.Unix(seconds, 0)
	}
	if _, unknown := notes["unknown"]; unknown {
		return fmt.Errorf("could not find job %s: %w", op.ID, fs.ErrNotExist)
	}
	op.State, op.Started = Running, instant(notes["started"])
	if _, lost := notes["lost"]; lost {
		op.State = Lost
	}
	status, ended, over := strings.Cut(notes["status"], " ")
	if !over {
		return nil
	}
	if op.Ended = instant(ended); status == "timeout" {
		op.State, op.Status = TimedOut, -9
		return nil
	}
	var err error
	if op.Status, err = strconv.Atoi(status); err != nil {
		return shell.ErrGarbled
	}
	op.State = Finished
	return nil
}
