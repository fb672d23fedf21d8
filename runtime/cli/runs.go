package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/engine"
	"github.com/drover-run/drover/runtime/internal/event"
	"github.com/drover-run/drover/runtime/internal/journal"
	"github.com/drover-run/drover/runtime/internal/output"
)

func init() { commands = append(commands, runsCommand) }

func runsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "runs",
		Short: "List the runs that have a journal, newest last",
		Example: `  drover runs
  drover runs show last`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return a.listRuns() },
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "show ID|last",
		Short: "Print a run: who started it and how, and each task's outcome on each host",
		Example: `  drover runs show last
  drover runs show 20260314-091502-104387`,
		Args: needs(`a run: its ID, or "last"`, 1),
		RunE: func(_ *cobra.Command, args []string) error { return a.showRun(args[0]) },
	}, &cobra.Command{
		Use:     "seal",
		Short:   "Seal the values in the journals that an older drover wrote in clear",
		Long:    "Seal the values in the journals that an older drover wrote in clear.\n\nUnless journal_key names a lasting key, only their audit records can be read after three to four days.",
		Example: "  drover runs seal",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.sealRuns() },
	})
	return cmd
}

func (a *app) listRuns() error {
	folder, err := a.journals()
	if err != nil {
		return err
	}
	runs, err := folder.List()
	if err != nil {
		return err
	}
	if len(runs) == 0 {
		a.screen.Notice("No run has a journal in " + folder.Path + ".")
		return nil
	}
	rows := [][]string{{"ID", "STARTED", "USER", "STATE", "COMMAND"}}
	for _, run := range runs {
		rows = append(rows, []string{run.ID, run.Started.Local().Format(time.DateTime), run.User, runState(run), commandLine(run.Header)})
	}
	for _, line := range columns(rows) {
		a.screen.Println(line)
	}
	if slices.ContainsFunc(runs, func(run *journal.Run) bool { return run.Version == 1 }) {
		a.screen.Notice("Some of these journals hold values in clear. To seal them: drover runs seal")
	}
	return nil
}

func (a *app) sealRuns() error {
	folder, err := a.journals()
	if err != nil {
		return err
	}
	sealed, err := folder.Seal()
	if sealed > 0 || err == nil {
		a.screen.Notice(fmt.Sprintf("Journals sealed in %s: %d", folder.Path, sealed))
	}
	return err
}

// columns lines rows up, one line each.
func columns(rows [][]string) []string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	flat := strings.NewReplacer("\t", " ", "\n", " ")
	for _, row := range rows {
		for i, cell := range row {
			row[i] = flat.Replace(output.Text(cell))
		}
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	table.Flush()
	return strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
}

func runState(run *journal.Run) string {
	switch {
	case run.Running:
		return "running"
	case run.End == nil && run.Gap:
		return "unknown"
	case run.End == nil:
		return "killed"
	case run.End.Exit == engine.ExitOK:
		return "ok"
	case run.End.Exit == engine.ExitInterrupted:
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
	return strings.Join(words, " ")
}

func (a *app) showRun(name string) error {
	folder, err := a.journals()
	if err != nil {
		return err
	}
	run, err := folder.Read(name)
	if err != nil {
		return err
	}
	lines := columns(runFacts(run))
	for _, play := range run.Plays {
		lines = append(append(lines, "", fmt.Sprintf("PLAY [%s] %s", play.Name, play.Place)), playLines(play)...)
	}
	for _, line := range lines {
		a.screen.Println(line)
	}
	return nil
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
