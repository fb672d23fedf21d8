package runtime

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/record/journal"
)

// A resumption is an earlier run that is held in order to go on with it.
type resumption struct {
	*journal.Resumption
	given []journal.Flag // by whoever resumes it
}

// Resume goes on with the run that id stands for: "last", an ID, or the end of one. It
// returns as [Project.Run] does. What the request leaves out is as it was in that run,
// except for Approve and for the variables that no file holds. It is an error to choose
// other playbooks, hosts or tasks, or another mode.
//
// If a task's outcome is unknown, a message names it, and the run goes on only if the
// request has RerunUnknown or the Prompter says "yes".
func (p *Project) Resume(ctx context.Context, id string) (exitCode int, err error) {
	if p.request.NoJournal || p.request.AdHoc != nil {
		return problem.ExitUsage, problem.Exit(problem.ExitUsage, problem.New("a request with NoJournal or AdHoc cannot resume a run").Fix("leave that out"))
	}
	folder, err := journal.Locate(p.settings)
	if err != nil {
		return ExitCode(err), err
	}
	held, err := folder.Resume(id)
	if err != nil {
		return ExitCode(err), err
	}
	defer held.Close()
	resumed := *p
	if err = resumed.request.takeOver(held.Run); err == nil {
		err = resumed.configure()
	}
	if err != nil {
		return ExitCode(err), err
	}
	return resumed.run(ctx, &resumption{held, append(p.request.flags(), journal.Flag{Name: "resume", Value: id})})
}

var (
	// fixedFlags choose what a run does, so resuming it cannot change them.
	fixedFlags = []string{"check", "limit", "tags", "skip-tags", "start-at-task", "step", "slice", "hosts"}
	// consentFlags hold only for the process that was given them.
	consentFlags = []string{"approve", "show-secrets", "rerun-unknown"}
)

const anew = "start a new run"

// takeOver gives r what it leaves out and an earlier run had, or says why that cannot go on.
func (r *Request) takeOver(run *journal.Run) error {
	if err := resumable(run, r.Playbooks); err != nil {
		return err
	}
	earlier := Request{Settings: config.Given{}}
	for _, f := range run.Flags {
		if err := earlier.set(f); err != nil {
			return problem.New("cannot resume run %s with its --%s: %w", run.ID, f.Name, err)
		}
	}
	if earlier.Step {
		return problem.New("run %s had --step, and cannot be resumed", run.ID).Fix("%s, with --start-at-task", anew)
	}
	then, now := earlier.values(), r.values()
	given := func(name string) bool { return len(now[name]) > 0 || slices.Contains(r.Command.Flags, name) }
	for _, name := range fixedFlags {
		if given(name) && !slices.Equal(now[name], then[name]) {
			return problem.New("--%s would change what run %s does", name, run.ID).Fix("leave it out, or %s", anew)
		}
	}

	settings := config.Given{}
	maps.Copy(settings, r.Settings)
	r.Playbooks, r.Settings = run.Operands, settings
	for _, f := range earlier.flags() {
		if !given(f.Name) && !slices.Contains(consentFlags, f.Name) {
			_ = r.set(f) // earlier has accepted it
		}
	}
	files := slices.DeleteFunc(earlier.ExtraVars, func(file string) bool { return slices.Contains(now["extra-vars"], file) })
	r.ExtraVars = slices.Concat(files, now["extra-vars"])
	return nil
}

func resumable(run *journal.Run, playbooks []string) error {
	here, _ := os.Stat(".")
	there, _ := os.Stat(run.Dir)
	switch {
	case run.Command != "run":
		return problem.New("run %s was drover %s, and only a run of playbooks can be resumed", run.ID, run.Command).Fix("give another ID; drover runs lists them")
	case run.End != nil && run.End.Exit == 0:
		return problem.New("run %s finished without a failure, so there is nothing to resume", run.ID).Fix(anew)
	case run.Locked != nil:
		return fmt.Errorf("run %s cannot be resumed, since only its audit record can be read: %w", run.ID, run.Locked)
	case !os.SameFile(here, there):
		return problem.New("run %s was started in %s", run.ID, run.Dir).Fix("resume it from that folder")
	case len(playbooks) > 0 && !slices.Equal(playbooks, run.Operands):
		return problem.New("run %s was of %s", run.ID, strings.Join(run.Operands, " ")).Fix("name no playbook with --resume")
	}
	return nil
}

// checkVariables refuses to resume without the variables that the run had. A nil from needs none.
func (from *resumption) checkVariables(p *project.Project) error {
	if from == nil {
		return nil
	}
	var missing []string
	for _, h := range append([]journal.Header{from.Header}, from.Resumes...) {
		for _, name := range h.ExtraVars {
			if _, ok := p.ExtraVars.Find(name); !ok && !slices.Contains(missing, name) {
				missing = append(missing, name)
			}
		}
	}
	if missing == nil {
		return nil
	}
	return problem.New("run %s had -e values for %s, and a journal keeps only their names", from.ID, strings.Join(missing, ", ")).
		Fix("give them again: -e %s=...", strings.Join(missing, "=... -e "))
}

// reselect gives p the tags and the limit's files as the run had them, whatever the
// environment and the files say now. A nil from leaves p alone.
func (from *resumption) reselect(p *project.Project) {
	if from == nil || from.Selection == nil {
		return
	}
	p.Settings.Tags, p.Settings.SkipTags = from.Selection.Tags, from.Selection.SkipTags
	maps.Copy(p.LimitFiles, from.Selection.LimitFiles)
}

// continueJournal follows the rehearsal. It gets consent for what is unknown, and returns
// the journal to go on with.
func (p *Project) continueJournal(ctx context.Context, loaded *project.Project, from *resumption) (*journal.Writer, error) {
	if unknown := describeUnknown(from.Resumption); unknown != "" {
		p.caller.notice(loaded.Mask().Text(unknown))
		if err := p.consent(ctx); err != nil {
			return nil, err
		}
	}
	if from.Version == 1 || from.Converted {
		p.caller.notice("This run was recorded by an older drover, so the files that it sent and the machines that it reached cannot be compared.")
	}
	w, err := from.Continue(p.journalOptions(loaded, from.given))
	if err == nil {
		p.caller.notice("Resuming run " + from.ID + ". Finished tasks are not shown again, but count in the recap.")
	}
	return w, err
}

func (p *Project) consent(ctx context.Context) error {
	if p.request.RerunUnknown {
		return nil
	}
	answer, err := p.caller.Prompter.Ask(ctx, "Go on, and run again what had not finished? [y/N] ", true)
	if yes := slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))); yes || err != nil && !errors.Is(err, ErrNobody) {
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
