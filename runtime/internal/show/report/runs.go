package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/record/journal"
	"github.com/drover-run/drover/runtime/internal/show/output"
)

// Runs shows the journals of one folder.
type Runs struct {
	folder   journal.Folder
	settings *config.Settings
	screen   *output.Screen
}

// Open returns the runs in the folder that the settings choose.
func Open(s *config.Settings, screen *output.Screen) (Runs, error) {
	folder, err := journal.Locate(s)
	return Runs{folder, s, screen}, err
}

// List prints a line for each run, newest last.
func (r Runs) List() error {
	runs, err := r.folder.List()
	if err != nil {
		return err
	}
	if len(runs) == 0 {
		r.screen.Notice("No run has a journal in " + r.folder.Path + ".")
		return nil
	}
	rows := [][]string{{"ID", "STARTED", "USER", "STATE", "COMMAND"}}
	for _, run := range runs {
		rows = append(rows, []string{run.ID, run.Started.Local().Format(time.DateTime), run.User, runState(run), commandLine(run.Header)})
	}
	r.screen.PrintLines(output.Columns(rows))
	if slices.ContainsFunc(runs, func(run *journal.Run) bool { return run.Version == 1 }) {
		r.screen.Notice("Some of these journals hold values in clear. To seal them: drover runs seal")
	}
	return nil
}

// Seal seals the journals that hold values in clear, and says how many there were.
func (r Runs) Seal() error {
	sealed, err := r.folder.Seal()
	if sealed > 0 || err == nil {
		r.screen.Notice(fmt.Sprintf("Journals sealed in %s: %d", r.folder.Path, sealed))
	}
	return err
}

// Show prints the run that name stands for, as for [journal.Folder.Read].
func (r Runs) Show(name string) error {
	run, err := r.folder.Read(name)
	if err != nil {
		return err
	}
	r.screen.PrintLines(output.Columns(runFacts(run)))
	for _, play := range run.Plays {
		r.screen.PrintLines(append([]string{"", fmt.Sprintf("PLAY [%s] %s", play.Name, play.Place)}, playLines(play)...))
	}
	return nil
}

// WritePage writes that run as a page, by default to a file that is named after it.
func (r Runs) WritePage(name, path string) error {
	run, err := r.folder.Read(name)
	if err != nil {
		return err
	}
	facts := slices.DeleteFunc(runFacts(run), func(fact []string) bool { return slices.Contains([]string{"run", "drover", "plugins"}, fact[0]) })
	return Save(r.screen, cmp.Or(path, "drover-"+run.ID+".html"), NewPage(run, facts, r.settings).Write)
}

// NewPage returns the page of a run, with diffs as the settings ask for them.
func NewPage(run *journal.Run, facts [][]string, s *config.Settings) Page {
	return Page{Run: run, Facts: facts, Describe: func(t journal.Task) (state, failure, diff string) {
		if failure = strings.Join(failureLines(t), "\n"); failure == "" && t.Status >= event.Failed {
			failure = "(it gave no output)"
			if run.Locked != nil {
				failure = "(its output is sealed)"
			}
		}
		return taskState(t), failure, output.DiffText(t.Diffs, s)
	}}
}
