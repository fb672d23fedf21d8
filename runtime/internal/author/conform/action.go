package conform

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// actionTrials each run a task on every kind of target at once, so that the calls
// interleave on one instance, and some are cancelled while others wait.
func (k *kit) actionTrials(d *abi.Declaration, args value.Dict) iter.Seq[trial] {
	action := k.module.Action(d.Name)
	on := func(task hostfuncs.Task) func(context.Context) error {
		task.Args, task.Project, task.Variables = args, project(k.dir), variables{}
		return func(ctx context.Context) error { return k.act(ctx, action, task) }
	}
	trials := []trial{
		{"a mixed fleet", willing, on(hostfuncs.Task{})},
		{"with diff and verbosity", willing, on(hostfuncs.Task{Diff: true, Verbosity: 3})},
		{"servers and programs say no", refusing, on(hostfuncs.Task{})},
		{"requests and programs fail", broken, on(hostfuncs.Task{})},
	}
	if d.CheckMode {
		trials = append(trials, trial{"check mode", willing, on(hostfuncs.Task{Check: true, Diff: true})})
	}
	return slices.Values(trials)
}

// act returns the first error that breaks a rule, or else the first of all.
func (k *kit) act(ctx context.Context, action *hostfuncs.Action, task hostfuncs.Task) (first error) {
	targets := []*target{
		{name: "an empty host", latency: 20 * time.Millisecond},
		{name: "a host that has every file", latency: 30 * time.Millisecond, full: true},
		{name: "a slow host", latency: time.Minute, full: true},
		{name: "a host where everything fails", latency: 10 * time.Millisecond, failing: true},
		{name: "an unreachable host", latency: 5 * time.Millisecond, lostAt: 1},
		{name: "a host that is lost midway", latency: 25 * time.Millisecond, lostAt: 2},
	}
	left, ended := len(targets), k.stage.clock.Bell()
	for i, t := range targets {
		task.Host, task.Target, t.stage = fmt.Sprint("host", i+1), t, k.stage
		own := task
		k.stage.clock.Go(func() {
			err := runOn(ctx, action, own)
			if ruleOf(err) != "" && ruleOf(first) == "" {
				first = fmt.Errorf("on %s: %w", t.name, err)
			} else if first == nil {
				first = err
			}
			left--
			ended.Ring()
		})
	}
	for left > 0 {
		ended.Wait()
	}
	return first
}

func runOn(ctx context.Context, action *hostfuncs.Action, task hostfuncs.Task) error {
	result, err := action.Run(ctx, task)
	if err == nil && result.At("failed") == true {
		return errors.New(value.Str(result.At("msg")))
	}
	return err
}

// A project is a folder whose one file stands for all that a task names.
type project string

func (p project) Find(_, _ string) (string, error) { return filepath.Join(string(p), sampleName), nil }

func (project) Content(string, bool) (transport.Content, error) { return content(sampleContent), nil }

func (project) Render(context.Context, string, value.Dict) (string, error) { return sampleContent, nil }

type content string

func (c content) Open() (io.ReadCloser, error) {
	return io.NopCloser(strings.NewReader(string(c))), nil
}
func (c content) Size() int64 { return int64(len(c)) }
