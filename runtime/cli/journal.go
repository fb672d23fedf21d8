package cli

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/drover-run/drover/runtime/internal/engine"
	"github.com/drover-run/drover/runtime/internal/journal"
	"github.com/drover-run/drover/runtime/internal/playbook"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/volatile"
)

// noteCommand keeps the command line for the journal, without the values that a
// listing of runs must not show.
func (a *app) noteCommand(cmd *cobra.Command, name string, operands []string) {
	a.header = journal.Header{Command: name, Operands: slices.Clone(operands), Drover: version()}
	_ = cmd.Flags().ParseAll(a.args, func(f *pflag.Flag, v string) error { // it has parsed once
		path, isFile := strings.CutPrefix(strings.TrimSpace(v), "@")
		if f.Name != "args" && (f.Name != "extra-vars" || isFile && lasting(playbook.Path(path))) {
			a.header.Flags = append(a.header.Flags, journal.Flag{Name: f.Name, Value: v})
		}
		return nil
	})
}

// lasting reports whether path is a file that a later run can read too.
func lasting(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && !strings.HasPrefix(path, "/dev/") && !strings.HasPrefix(path, "/proc/")
}

// typedVars names the extra variables whose values no file holds.
func typedVars(p *project.Project) []string {
	names := slices.Compact(slices.Sorted(p.ExtraVars.Names()))
	return slices.DeleteFunc(names, func(name string) bool {
		v, _ := p.ExtraVars.Find(name)
		return lasting(v.Pos.File)
	})
}

// openJournal returns the run's journal, or nil if it has none. Only a resumed run
// has to have one.
func (a *app) openJournal(ctx context.Context, p *project.Project, books []*playbook.Playbook, options engine.Options) (*journal.Writer, error) {
	o := journal.Options{Header: a.header, Secrets: p.Reader.Secrets(), Warn: a.screen.Warn}
	o.Header.ExtraVars, o.Header.Plugins, o.Header.Forks = typedVars(p), p.Plugins.Hashes(), p.Settings.Forks
	if a.resume.from != nil {
		return a.takeUp(ctx, p, books, options, o)
	}
	if !p.Settings.Journal || a.header.Command == "" {
		return nil, nil
	}
	folder, err := journal.Locate(p.Settings)
	var w *journal.Writer
	if err == nil {
		w, err = folder.Create(o)
	}
	if err != nil {
		a.screen.Warn("this run has no journal, so it cannot be resumed: " + err.Error())
	}
	return w, nil
}

// runRecorded runs playbooks with a journal, and says how to resume them if they stop.
func (a *app) runRecorded(ctx context.Context, p *project.Project, books []*playbook.Playbook, options engine.Options) (code int, err error) {
	if a.resume.from != nil {
		options.Pool = options.NewPool(p) // so that no host is logged in to twice
		defer options.Pool.Close()
	}
	if options.Journal, err = a.openJournal(ctx, p, books, options); err != nil {
		return exitError, err
	}
	var hint string
	if options.Journal != nil && a.header.Command == "run" && !options.Step {
		hint = "To go on from here: drover run --resume " + options.Journal.ID
		for _, name := range typedVars(p) {
			hint += " -e " + name + "=..."
		}
		if err := options.Journal.Keyless; err != nil {
			hint = "This run cannot be resumed: " + err.Error()
		}
	}
	if w := options.Journal; w != nil && w.Keyless != nil && !errors.Is(w.Keyless, volatile.ErrNone) {
		a.screen.Warn("the journal keeps only the audit record: " + w.Keyless.Error())
	}
	a.interrupt.hint.Store(&hint)
	a.interrupt.gentle.Store(true)
	code, err = engine.Run(ctx, p, books, options)
	options.Journal.Close(code)
	if code != 0 && err == nil && hint != "" {
		a.screen.Notice(hint)
	}
	return code, err
}

// journals returns the folder of journals.
func (a *app) journals() (journal.Folder, error) {
	s, err := a.settings()
	if err != nil {
		return journal.Folder{}, err
	}
	return journal.Locate(s)
}
