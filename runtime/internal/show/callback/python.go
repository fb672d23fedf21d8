package callback

import (
	"context"
	"encoding/hex"
	"io"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/action/bridge"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/load/inventory"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/load/vars"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/show/output"
)

// A Run is what Python callbacks are told of a run before it begins.
type Run struct {
	Books          []*playbook.Playbook
	AdHoc, Check   bool
	Limit          string
	Stdout, Stderr io.Writer // for what they print
}

// Python is the Python callbacks of one run. As in Ansible, the run waits while they take
// each event: some set variables, and others time tasks by their own clock.
type Python struct {
	project  *project.Project
	audience *bridge.Audience
	run      Run
	shows    bool // one of them makes the output

	books    int  // that have begun
	inBook   bool // and the last has not ended
	play     *playbook.Play
	later    []*playbook.Play // of the same playbook
	lockstep bool
	begun    map[string]bool // steps of this play
	results  output.Results
}

// StartPython loads callbacks. The caller closes them.
func StartPython(ctx context.Context, p *project.Project, set bridge.CallbackSet, run Run) (*Python, error) {
	py := &Python{project: p, run: run, shows: set.Stdout != nil}
	py.audience = &bridge.Audience{Catalog: p.Python, Reader: p.Reader, Inventory: p.Inventory, Stdout: run.Stdout, Stderr: run.Stderr, Variables: py.variables}
	return py, py.audience.Start(ctx, set, arguments(p, run))
}

// Close lets the callbacks finish, and reports whether they did in time.
func (py *Python) Close(ctx context.Context) bool { return py.audience.Close(ctx) }

// Tell hands one event to the callbacks. After an error, the run must not go on.
func (py *Python) Tell(ctx context.Context, e event.Event) error {
	if py.project.Settings.ShowSecrets { // that is for the operator's own screen
		e = py.project.Reader.Secrets().Event(e, true)
	}
	switch e := e.(type) {
	case event.PlayStart:
		return py.playStart(ctx, e)
	case event.TaskStart:
		first := !py.lockstep || !py.begun[e.Task.Step]
		py.begun[e.Task.Step] = true
		return py.audience.Tell(ctx, "task_start", value.DictOf("task", task(e.Task), "host", e.Host, "first", first, "runs", !e.Task.Traits.Has(trait.Steers)))
	case event.Retry:
		return py.retry(ctx, e)
	case event.ItemDone:
		return py.result(ctx, e.Result, py.results.Item(e), e.Secret, value.Dict{}, withDiff(e.Result, py.project.Settings.Diff, itemMethods[e.Status])...)
	case event.TaskDone:
		return py.taskDone(ctx, e)
	case event.Included:
		var variables value.Dict
		if e.Looped && py.shows {
			variables = value.DictOf("_ansible_item_label", output.Encodable(e.Label))
		}
		return py.audience.Tell(ctx, "included", value.DictOf("task", task(e.Task), "file", e.Name, "hosts", value.Strings(e.Hosts), "variables", variables))
	case event.Halted:
		return py.audience.Tell(ctx, "halted", value.Dict{})
	case event.Recap:
		if err := py.enterBook(ctx); err != nil {
			return err
		}
		py.inBook = false
		return py.audience.Tell(ctx, "recap", value.DictOf("hosts", output.Summaries(e.Hosts), "custom", output.Encodable(e.Stats)))
	}
	return nil
}

func (py *Python) enterBook(ctx context.Context) error {
	if py.inBook {
		return nil
	}
	file := py.run.Books[py.books].Path
	py.later = py.run.Books[py.books].Plays
	if py.books, py.inBook = py.books+1, true; py.run.AdHoc {
		file = "__adhoc_playbook__"
	}
	return py.audience.Tell(ctx, "playbook_start", value.DictOf("file", file))
}

func (py *Python) playStart(ctx context.Context, e event.PlayStart) error {
	if err := py.enterBook(ctx); err != nil {
		return err
	}
	again := e.Batch > 1 && py.play != nil && py.play.Pos == e.Pos
	if i := slices.IndexFunc(py.later, func(p *playbook.Play) bool { return p.Pos == e.Pos }); i >= 0 && !again {
		py.play, py.later = py.later[i], py.later[i+1:]
	}
	py.lockstep, py.begun = e.Lockstep, map[string]bool{}
	return py.audience.Tell(ctx, "play_start", value.DictOf(
		"name", e.Name, "pattern", e.Pattern, "strategy", e.Strategy, "file", e.Pos.File, "line", e.Pos.Line, "matched", len(e.Hosts) > 0, "again", again))
}

// variables are those that are known without running a task.
func (py *Python) variables(host *inventory.Host) (stack vars.Stack, err error) {
	if py.play == nil {
		return py.project.ExtraVars, nil
	}
	for _, role := range py.play.Roles {
		stack = stack.With(role.Defaults...)
	}
	if host != nil {
		own, err := py.project.Inventory.Vars(host, py.play.Dir)
		if err != nil {
			return nil, err
		}
		stack = stack.With(own...)
	}
	stack = stack.With(py.play.Vars)
	for _, role := range py.play.Roles {
		stack = stack.With(role.Vars...)
	}
	return stack.With(py.project.ExtraVars...), nil
}

var (
	taskMethods = [...]string{
		event.OK: "v2_runner_on_ok", event.Changed: "v2_runner_on_ok", event.Skipped: "v2_runner_on_skipped",
		event.Failed: "v2_runner_on_failed", event.Unreachable: "v2_runner_on_unreachable",
	}
	itemMethods = [...]string{
		event.OK: "v2_runner_item_on_ok", event.Changed: "v2_runner_item_on_ok", event.Skipped: "v2_runner_item_on_skipped",
		event.Failed: "v2_runner_item_on_failed", event.Unreachable: "v2_runner_item_on_failed",
	}
)

func withDiff(r event.Result, evenNone bool, method string) []string {
	if (r.Diff != nil || evenNone) && r.Status <= event.Changed {
		return []string{"v2_on_file_diff", method}
	}
	return []string{method}
}

func (py *Python) retry(ctx context.Context, e event.Retry) error {
	values := py.results.Of(e.Result)
	if e.Job != "" {
		return py.result(ctx, e.Result, values, e.Secret, value.Dict{}, "v2_runner_on_async_poll")
	}
	attempts, _ := values.At("attempts").(int)
	return py.result(ctx, e.Result, values.Set("attempts", attempts).Set("retries", attempts+e.Left), e.Secret, value.Dict{}, "v2_runner_retry")
}

func (py *Python) taskDone(ctx context.Context, e event.TaskDone) error {
	values, methods := py.results.Task(e), withDiff(e.Result, false, taskMethods[e.Status])
	if output.Silent(e) {
		return nil
	}
	if values.Has("ansible_job_id") && value.Truthy(values.At("finished")) && !e.Task.Traits.Has(trait.ReportsJob) {
		job := "v2_runner_on_async_ok"
		if e.Status == event.Failed {
			job = "v2_runner_on_async_failed"
		}
		methods = slices.Insert(methods, 0, job)
	}
	keywords := value.DictOf("ignore_errors", e.Ignored && e.Status == event.Failed, "ignore_unreachable", e.Ignored && e.Status == event.Unreachable)
	if e.Looped {
		keywords = keywords.Set("loop", "(its items are in the results)")
	}
	return py.result(ctx, e.Result, values, e.Secret, keywords, methods...)
}

// result tells of one. A mask cannot find a secret that has been encoded, so only the
// callback that makes the output gets what a task made of one, as the screen would.
func (py *Python) result(ctx context.Context, r event.Result, values value.Dict, readSecret bool, keywords value.Dict, methods ...string) error {
	var kept, shown any = output.Encodable(values), nil
	if readSecret && !r.NoLog {
		if py.shows {
			shown = kept
		}
		kept = withheld(values)
	}
	if keywords = keywords.Set("no_log", r.NoLog).Set("check_mode", r.Check); r.Delegate != "" {
		keywords = keywords.Set("delegate_to", r.Delegate)
	}
	return py.audience.Tell(ctx, "result", value.DictOf(
		"methods", value.Strings(methods), "task", task(r.Task), "host", r.Host, "keywords", keywords, "kept", kept, "shown", shown))
}

func withheld(values value.Dict) value.Dict {
	kept := value.DictOf("censored", "the task read a secret", "changed", values.At("changed") == true, "_ansible_no_log", true)
	for _, key := range []string{"attempts", "retries"} {
		if n, ok := values.At(key).(int); ok {
			kept = kept.Set(key, n)
		}
	}
	return kept
}

func task(t *event.Task) value.Dict {
	name := strings.TrimPrefix(t.Name, t.Role+" : ")
	if name == t.Written || t.Traits.Has(trait.IncludesRole) && strings.HasPrefix(name, t.Written+" : ") {
		name = "" // the playbook gives it none
	}
	return value.DictOf("step", hex.EncodeToString([]byte(t.Step)), "title", t.Name, "name", name, "action", t.Written, "role", t.Role,
		"tags", value.Strings(slices.Compact(slices.Sorted(slices.Values(t.Tags)))), "handler", t.Handler, "includes", t.Traits.Has(trait.Includes),
		"file", t.Pos.File, "line", t.Pos.Line)
}
