package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/record/journal"
)

func runState(run *journal.Run) string {
	switch {
	case run.Running:
		return "running"
	case run.End == nil && run.Gap:
		return "unknown"
	case run.End == nil:
		return "killed"
	case run.End.Exit == 0:
		return "ok"
	case run.End.Exit == problem.ExitInterrupted:
		return "interrupted"
	}
	return "failed"
}

func commandLine(h journal.Header) string {
	word := func(text string) string {
		if text == "" || strings.ContainsAny(text, " \t\n\"'") {
			return strconv.Quote(text)
		}
		return text
	}
	words := []string{h.Command}
	for _, operand := range h.Operands {
		words = append(words, word(operand))
	}
	for _, f := range h.Flags {
		if f.Value == "true" || f.Value == "+1" {
			words = append(words, "--"+f.Name)
		} else {
			words = append(words, "--"+f.Name+"="+word(f.Value))
		}
	}
	if h.Flags == nil { // their values are sealed
		for _, name := range h.Options {
			words = append(words, "--"+name)
		}
	}
	for _, name := range h.ExtraVars {
		words = append(words, "-e "+name+"=...")
	}
	if h.Plan != "" {
		words = append(words, "(applies plan "+h.Plan+")")
	}
	return strings.Join(words, " ")
}

func runFacts(run *journal.Run) [][]string {
	who := func(h journal.Header) string {
		return h.Started.Local().Format(time.DateTime) + " by " + h.User + " on " + h.Machine
	}
	rows := [][]string{
		{"run", run.ID}, {"state", runState(run)}, {"started", who(run.Header)},
		{"command", "drover " + commandLine(run.Header)}, {"folder", run.Dir},
		{"commit", cmp.Or(run.Commit, "none")}, {"drover", run.Drover},
	}
	for _, name := range slices.Sorted(maps.Keys(run.Plugins)) {
		rows = append(rows, []string{"plugins", name + " " + run.Plugins[name]})
	}
	for _, h := range run.Resumes {
		rows = append(rows, []string{"resumed", who(h)})
	}
	if run.End != nil {
		rows = append(rows, []string{"ended", fmt.Sprintf("%s with exit code %d", run.End.At.Local().Format(time.DateTime), run.End.Exit)})
	}
	for i, play := range run.Plays {
		for _, marked := range run.Account(i).Marks {
			rows = append(rows, []string{fmt.Sprint("play ", play.Number), marked.String()})
		}
	}
	if run.Locked != nil {
		why, _, _ := strings.Cut(run.Locked.Error(), "\n")
		rows = append(rows, []string{"sealed", "only the audit record is shown: " + why})
	}
	if run.Gap {
		rows = append(rows, []string{"warning", "a part of the journal is missing, so more tasks may have run"})
	}
	return rows
}

// playLines lists a play's tasks in play order, each with its hosts.
func playLines(play *journal.Play) (lines []string) {
	tasks := slices.Clone(play.Tasks)
	slices.SortStableFunc(tasks, func(a, b journal.Task) int {
		return cmp.Or(cmp.Compare(a.Step, b.Step), cmp.Compare(a.Host, b.Host))
	})
	width := 0
	for _, t := range tasks {
		width = max(width, len(t.Host))
	}
	for i, t := range tasks {
		if i == 0 || t.Step != tasks[i-1].Step || t.Name != tasks[i-1].Name {
			lines = append(lines, "  "+t.Name+"  "+t.Place)
		}
		outcome := fmt.Sprintf("    %-*s  %-11s  %.3fs", width, t.Host, taskState(t), t.Took.Seconds())
		if t.Bridged {
			outcome += "  bridged"
		}
		lines = append(lines, outcome)
		for _, line := range failureLines(t) {
			lines = append(lines, "      "+line)
		}
	}
	if len(play.Decisions) > 0 {
		lines = append(lines, "  Decisions of the strategy "+play.Strategy)
	}
	for _, d := range play.Decisions {
		lines = append(lines, "    "+d.At.Local().Format(time.DateTime)+"  "+strings.ReplaceAll(d.Summary(), "\n", " "))
	}
	return lines
}

func taskState(t journal.Task) string {
	switch {
	case t.Ignored:
		return "ignored"
	case t.Rescued:
		return "rescued"
	}
	return t.Status.String()
}

func failureLines(t journal.Task) (lines []string) {
	if t.Withheld && t.Status >= event.Failed {
		return []string{"(no output is kept, since the task read a secret or has no_log)"}
	}
	items, _ := t.Output.At("results").([]any)
	for _, result := range append([]any{t.Output}, items...) {
		values, _ := result.(value.Dict)
		for _, name := range []string{cmp.Or(textOf(values.At("ansible_loop_var")), "item"), "msg", "rc", "stdout", "stderr"} {
			for line := range strings.Lines(textOf(values.At(name))) {
				lines = append(lines, name+": "+strings.TrimSuffix(line, "\n"))
			}
		}
	}
	return lines
}

func textOf(v any) string {
	if v == nil {
		return ""
	}
	return value.Str(v)
}
