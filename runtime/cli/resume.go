package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/engine"
	"github.com/drover-run/drover/runtime/internal/journal"
	"github.com/drover-run/drover/runtime/internal/playbook"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/prompt"
)

// resuming is the state of run's --resume.
type resuming struct {
	name    string
	consent bool
	from    *journal.Resumption
}

func (a *app) resumeFlags(flags *pflag.FlagSet) {
	flags.StringVar(&a.resume.name, "resume", "", "go on with the run that has this `ID`, or the last one")
	flags.BoolVar(&a.resume.consent, "rerun-unknown", false, "with --resume, go on although a task's outcome is unknown, and run it again if it had not finished")
}

var (
	// fixedFlags choose what a run does, so resuming it cannot change them.
	fixedFlags = []string{
		"check", "limit", "tags", "skip-tags", "start-at-task", "step", "slice",
		"list-hosts", "list-tasks", "list-tags", "syntax-check",
	}
	// spentFlags give a consent, which holds for one sitting.
	spentFlags = []string{"approve", "show-secrets"}
)

func valuesOf(flags []journal.Flag, name string) (values []string) {
	for _, f := range flags {
		if f.Name == name {
			values = append(values, f.Value)
		}
	}
	return values
}

// reopen takes hold of the run that --resume names, and returns its playbooks. It
// gives each flag that was not typed the value that it had then.
func (a *app) reopen(flags *pflag.FlagSet, typed []string) (playbooks []string, err error) {
	folder, err := a.journals()
	if err != nil {
		return nil, err
	}
	from, err := folder.Resume(a.resume.name)
	if err != nil {
		return nil, err
	}
	a.resume.from, a.closers = from, append(a.closers, from.Close)
	if err := resumable(from.Run, a.header.Flags, typed); err != nil {
		return nil, err
	}

	var files []string
	for _, f := range from.Flags {
		given := valuesOf(a.header.Flags, f.Name)
		switch {
		case f.Name == "extra-vars" && !slices.Contains(given, f.Value):
			files = append(files, f.Value)
		case given != nil || slices.Contains(spentFlags, f.Name):
		default:
			if err := flags.Set(f.Name, f.Value); err != nil {
				return nil, problem.New("cannot resume run %s with its --%s: %w", from.ID, f.Name, err)
			}
		}
	}
	a.extraVars = append(files, a.extraVars...)
	a.header.Operands = from.Operands
	return from.Operands, nil
}

// resumable refuses a run that cannot go on, or not as the command line asks.
func resumable(run *journal.Run, flags []journal.Flag, playbooks []string) error {
	const anew = "start a new run"
	here, _ := os.Stat(".")
	there, _ := os.Stat(run.Dir)
	switch {
	case run.Command != "run":
		return problem.New("run %s was drover %s, and only a run of playbooks can be resumed", run.ID, run.Command).Fix("give another ID; drover runs lists them")
	case run.End != nil && run.End.Exit == 0:
		return problem.New("run %s finished without a failure, so there is nothing to resume", run.ID).Fix(anew)
	case run.Locked != nil:
		return fmt.Errorf("run %s cannot be resumed, since only its audit record can be read: %w", run.ID, run.Locked)
	case valuesOf(run.Flags, "step") != nil:
		return problem.New("run %s had --step, and cannot be resumed", run.ID).Fix("%s, with --start-at-task", anew)
	case !os.SameFile(here, there):
		return problem.New("run %s was started in %s", run.ID, run.Dir).Fix("resume it from that folder")
	case len(playbooks) > 0 && !slices.Equal(playbooks, run.Operands):
		return problem.New("run %s was of %s", run.ID, strings.Join(run.Operands, " ")).Fix("name no playbook with --resume")
	}
	for _, name := range fixedFlags {
		if given := valuesOf(flags, name); given != nil && !slices.Equal(given, valuesOf(run.Flags, name)) {
			return problem.New("--%s would change what run %s does", name, run.ID).Fix("leave it out, or %s", anew)
		}
	}
	return nil
}

// checkExtraVars refuses to resume without the -e values that the run had.
func (r resuming) checkExtraVars(p *project.Project) error {
	if r.from == nil {
		return nil
	}
	var missing []string
	for _, h := range append([]journal.Header{r.from.Header}, r.from.Resumes...) {
		for _, name := range h.ExtraVars {
			if _, ok := p.ExtraVars.Find(name); !ok && !slices.Contains(missing, name) {
				missing = append(missing, name)
			}
		}
	}
	if missing == nil {
		return nil
	}
	return problem.New("run %s had -e values for %s, and a journal keeps only their names", r.from.ID, strings.Join(missing, ", ")).
		Fix("give them again: -e %s=...", strings.Join(missing, "=... -e "))
}

// takeUp checks that the finished part of the run is unchanged, gets consent for what
// is unknown, and returns the journal to go on with.
func (a *app) takeUp(ctx context.Context, p *project.Project, books []*playbook.Playbook, options engine.Options, o journal.Options) (*journal.Writer, error) {
	from := a.resume.from
	if err := engine.Rehearse(ctx, p, books, options, from); err != nil {
		return nil, p.Mask().Error(err)
	}
	if unknown := describeUnknown(from); unknown != "" {
		a.screen.Notice(unknown)
		if err := a.consent(ctx, options.Prompter); err != nil {
			return nil, err
		}
	}
	if from.Version == 1 || from.Converted {
		a.screen.Notice("This run was recorded by an older drover, so the files that it sent and the machines that it reached cannot be compared.")
	}
	w, err := from.Continue(o)
	if err == nil {
		a.screen.Notice("Resuming run " + from.ID + ". Finished tasks are not shown again, but count in the recap.")
	}
	return w, err
}

func (a *app) consent(ctx context.Context, operator prompt.Prompter) error {
	if a.resume.consent {
		return nil
	}
	answer, err := operator.Ask(ctx, "Go on, and run again what had not finished? [y/N] ", true)
	if yes := slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))); yes || err != nil && !errors.Is(err, prompt.ErrNoTerminal) {
		return err
	}
	return problem.New("a run with tasks whose outcome is unknown goes on only with consent").
		Fix("see on the hosts whether that is safe, and add --rerun-unknown")
}

// describeUnknown names each task whose outcome is unknown, with its hosts.
func describeUnknown(from *journal.Resumption) string {
	var lines []string
	var last journal.Unknown
	for _, u := range from.Unknowns() {
		host := u.Host
		if u.Host = ""; u == last {
			lines[len(lines)-1] += ", " + host
			continue
		}
		lines, last = append(lines, fmt.Sprintf("  %s: %q %s, on %s", u.Place, u.Name, u.Why, host)), u
	}
	if from.Gap {
		lines = append(lines, "  every task that the journal does not show as finished, since a part of the journal is missing")
	}
	if lines == nil {
		return ""
	}
	return "The outcome of these tasks is unknown:\n" + strings.Join(lines, "\n")
}
