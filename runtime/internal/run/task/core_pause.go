package task

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/prompt"
	"github.com/drover-run/drover/runtime/internal/base/secret"
)

// timeLayout is how results show a moment.
const timeLayout = "2006-01-02 15:04:05.000000"

func pause(x *execution, args value.Dict) (*result, error) {
	minutes, seconds := args.At("minutes"), args.At("seconds")
	if minutes != nil && seconds != nil {
		return nil, problem.New("parameters are mutually exclusive: minutes|seconds")
	}
	wait := x.eval.Seconds("seconds", seconds, 0) + 60*x.eval.Seconds("minutes", minutes, 0)
	question := x.eval.Text("prompt", args.At("prompt"), "")
	echo := x.eval.Bool("echo", args.At("echo"), true)
	if x.eval.Err != nil {
		return nil, x.eval.Err
	}

	values, err := x.outside(Act{Args: []any{args}}, func(ctx context.Context) (value.Dict, error) {
		ctx, cancel := x.untilStopped(ctx)
		defer cancel()
		start := x.runner.World.Now()
		var answer string
		var err error
		if minutes != nil || seconds != nil {
			err = x.rest(ctx, max(wait, time.Second), question)
		} else {
			answer, err = x.await(ctx, question, echo)
		}
		stop := x.runner.World.Now()
		took, unit := stop.Sub(start).Seconds(), "seconds"
		if seconds == nil {
			took, unit = took/60, "minutes"
		}
		return value.DictOf(
			"changed", false, "rc", 0, "stderr", "",
			"stdout", "Paused for "+value.Str(math.Round(took*100)/100)+" "+unit,
			"start", start.Format(timeLayout), "stop", stop.Format(timeLayout), "delta", int(stop.Sub(start).Seconds()),
			"echo", echo, "user_input", answer), err
	})
	return &result{values: values}, err
}

func (x *execution) rest(ctx context.Context, wait time.Duration, note string) error {
	text := fmt.Sprintf("Pausing for %d seconds", wait/time.Second)
	if note != "" {
		text += "\n" + note
	}
	x.runner.Emit(event.Message{Level: event.Notice, Text: text})
	return x.runner.World.Sleep(ctx, wait)
}

func (x *execution) await(ctx context.Context, question string, echo bool) (string, error) {
	if question == "" {
		question = "Press enter to continue, Ctrl+C to interrupt"
	}
	if !echo {
		question += " (output is hidden)"
	}
	answer, err := x.runner.World.Ask(ctx, "["+x.work.Info.Name+"]\n"+question+": ", echo)
	if errors.Is(err, prompt.ErrNoTerminal) {
		x.runner.Emit(event.Message{Level: event.Warning, Text: "Not waiting for response to prompt as stdin is not interactive"})
		return "", nil
	}
	if !echo {
		x.runner.Reader.Secrets().Add(answer)
		secret.Touch(ctx)
	}
	return answer, err
}

// untilStopped returns a context for a wait, which the operator's first request
// to stop ends too.
func (x *execution) untilStopped(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	stopping := x.runner.Stopping
	release := context.AfterFunc(stopping, func() { cancel(context.Cause(stopping)) })
	return ctx, func() { release(); cancel(nil) }
}
