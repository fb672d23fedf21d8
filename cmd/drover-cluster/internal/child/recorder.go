package child

import (
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime"
)

// A report keeps this many failures, and warnings. The worker's log has all.
const maxKept = 20

// A recorder makes a report of events. Of a task's values it keeps only the message
// of a failure, since output may hold secrets that nobody has declared.
type recorder struct {
	mask Mask
	log  *slog.Logger

	mu       sync.Mutex
	progress launch.Progress
	report   launch.Report
	halted   bool
	items    map[string]runtime.Dict // by host, the first that failed in its running loop
}

func (r *recorder) record(e runtime.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch e := e.(type) {
	case runtime.TaskStart:
		r.progress.Task = e.Task.Name
	case runtime.ItemDone:
		if _, known := r.items[e.Host]; !known && e.Status >= runtime.Failed {
			r.items[e.Host] = e.Values
		}
	case runtime.TaskDone:
		if item, failed := r.items[e.Host]; failed {
			e.Values = item // which says why
			delete(r.items, e.Host)
		}
		r.progress.Results++
		if e.Status >= runtime.Failed && !e.Ignored && !e.Rescued {
			r.fail(e)
		}
	case runtime.Halted:
		r.halted = true
		r.warn(e.Reason)
	case runtime.Account:
		for _, marked := range e.Marks {
			if r.halted {
				r.warn(marked.String())
			}
		}
	case runtime.Message:
		if e.Level == runtime.Warning {
			r.warn(e.Text)
		}
	case runtime.Recap:
		r.halted = r.halted || e.CutShort
		for _, tally := range e.Hosts {
			r.report.Tallies = append(r.report.Tallies, launch.Tally(tally))
		}
	}
}

func (r *recorder) fail(e runtime.TaskDone) {
	r.progress.Failed++
	failure := launch.Failure{Host: e.Host, Task: r.text(e.Task.Name), Place: r.text(e.Task.Pos.String()), Message: "(withheld, since the task read a secret or has no_log)"}
	output := ""
	if !e.Secret {
		failure.Message = e.Status.String()
		if msg := e.Values.At("msg"); msg != nil {
			failure.Message = r.text(value.Str(msg))
		}
		if stderr, ok := e.Values.At("stderr").(string); ok {
			output = r.text(stderr)
		}
	}
	r.log.Warn(e.Status.String(), "host", e.Host, "task", failure.Task, "place", failure.Place, "message", failure.Message, "stderr", output)
	if len(r.report.Failures) < maxKept {
		r.report.Failures = append(r.report.Failures, failure)
	}
}

func (r *recorder) warn(text string) {
	text = r.text(text)
	r.log.Warn(text)
	if len(r.report.Warnings) < maxKept && !slices.Contains(r.report.Warnings, text) {
		r.report.Warnings = append(r.report.Warnings, text)
	}
}

// remedies turns those that name a flag of "drover run" into what a cluster has for it.
var remedies = strings.NewReplacer(
	"run this play unsliced, or pass --slice-anyway", "launch it with --slices 1, or give the job slice_anyway = true",
)

// text masks secrets, and gives paths from the project's top, as all slices would.
func (r *recorder) text(text string) string {
	if dir, err := os.Getwd(); err == nil {
		text = strings.NewReplacer(dir+"/", "", dir, "the project's top").Replace(text)
	}
	return r.mask.Text(remedies.Replace(text))
}

func (r *recorder) progressNow() launch.Progress {
	r.mu.Lock()
	defer r.mu.Unlock()
	progress := r.progress
	progress.Task = r.text(progress.Task)
	return progress
}

func (r *recorder) finish(exitCode int, err error) launch.Report {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.report.ExitCode, r.report.Complete = exitCode, err == nil && !r.halted
	if err != nil {
		r.report.Error = r.text(err.Error())
		r.report.Warnings = slices.DeleteFunc(r.report.Warnings, func(text string) bool { return text == r.report.Error })
	}
	return r.report
}
