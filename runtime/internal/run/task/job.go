package task

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/action/registry"
	"github.com/drover-run/drover/runtime/internal/action/store"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/transport"
)

// shaping returns those of a command's arguments that shape its result.
func shaping(args value.Dict) value.Dict {
	var kept value.Dict
	for _, name := range []string{"cmd", "argv", "strip_empty_ends"} {
		if v := args.At(name); v != nil {
			kept = kept.Set(name, v)
		}
	}
	return kept
}

// commandNote is kept with a command's job, for [endedJob.result].
func commandNote(action string, args value.Dict) string {
	// What cannot be encoded is no valid argument either, so no job starts.
	note, _ := pyjson.Encode(shaping(args).Set("action", action), pyjson.Options{})
	return note
}

// An endedJob is a target that runs nothing, and answers with what a job did.
type endedJob struct {
	hostfuncs.Target
	poll           transport.Poll
	stdout, stderr boundedText
}

// result has the action that started the job make its result.
func (j *endedJob) result(ctx context.Context, plugins *store.Store) (value.Dict, error) {
	decoded, _ := pyjson.Decode([]byte(j.poll.Note))
	note, _ := decoded.(value.Dict)
	name, args := value.Str(note.At("action")), shaping(note)
	action, ok := plugins.Action(name)
	if !ok || !registry.TraitsOf(name).Has(trait.OneCommand) {
		return value.Dict{}, fmt.Errorf("%s is not the record of a command that drover left running", j.poll.Path)
	}
	if expand := "expand_argument_vars"; action.Arguments(args).Has(expand) {
		args = args.Set(expand, false)
	}
	values, err := action.Run(ctx, hostfuncs.Task{Args: args, Target: j, NoLog: true})
	// The action timed only this replay.
	return values.Merge(value.DictOf("start", j.poll.Started.Format(timeLayout), "end", j.poll.Ended.Format(timeLayout),
		"delta", value.Delta(j.poll.Ended.Sub(j.poll.Started).Microseconds()).String())), err
}

func (j *endedJob) Do(_ context.Context, ops ...transport.Op) error {
	exec, ok := ops[0].(*transport.Exec)
	if !ok || len(ops) > 1 {
		return errors.New("the record of a job holds only its command")
	}
	_, outErr := io.WriteString(exec.Stdout, j.stdout.text.String())
	_, errErr := io.WriteString(exec.Stderr, j.stderr.text.String())
	exec.Status, exec.Err = j.poll.Status, errors.Join(outErr, errErr)
	return nil
}

// maxJobOutput is the most that async_status keeps of each of a job's outputs.
const maxJobOutput = 64 << 20

type boundedText struct{ text strings.Builder }

func (b *boundedText) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > maxJobOutput {
		return 0, fmt.Errorf("the job printed more than %d MiB: redirect its output to a file", maxJobOutput>>20)
	}
	return b.text.Write(p)
}
