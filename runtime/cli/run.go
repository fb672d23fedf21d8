package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime"
	"github.com/drover-run/drover/runtime/internal/command/inspect"
)

func init() { commands = append(commands, runCommand) }

func runCommand(a *app) *cobra.Command {
	r := &a.request
	var resume string
	var list inspect.Listing
	cmd := &cobra.Command{
		Use:   "run PLAYBOOK...",
		Short: "Run playbooks, in YAML or TOML",
		Example: `  drover run site.yml -i inventory.ini
  drover run site.toml -i production -l web --check --diff
  drover run deploy.yml -e version=1.4 -t app -f auto
  drover run site.yml --stream --profile --junit results.xml
  drover run --resume last`,
		Args: func(cmd *cobra.Command, paths []string) error {
			switch {
			case resume != "":
				return nil
			case r.RerunUnknown || cmd.Flags().Changed("resume"):
				return errors.New(`name the run to resume, as in --resume last`)
			}
			return needs("a playbook", -1)(cmd, paths)
		},
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := refusePlans(paths); err != nil {
				return err
			}
			switch r.Playbooks = paths; {
			case list == inspect.Listing{}:
				return a.run(cmd, resume)
			case resume != "":
				return problem.New("a listing or a syntax check would change what the run does").Fix("leave it out, or leave out --resume")
			}
			a.screen.Origins = r.AsAnsible && list.Syntax
			return a.list(cmd.Context(), list)
		},
	}
	a.runFlags(cmd.Flags(), &resume, &list)
	return cmd
}

// runFlags are all of run's. Plan and apply have them too, if only to say why they refuse one.
func (a *app) runFlags(flags *pflag.FlagSet, resume *string, list *inspect.Listing) {
	r := &a.request
	a.executionFlags(flags)
	a.settingFlag(flags, repeated, "tags", "t", "run only tasks with these `tags`")
	a.settingFlag(flags, repeated, "skip-tags", "", "leave out tasks with these `tags`")
	a.settingFlag(flags, toggle, "force-handlers", "", "run notified handlers on hosts that failed")
	flags.StringVar(&r.StartAtTask, "start-at-task", "", "begin at the task with this `name`")
	flags.BoolVar(&r.Step, "step", false, "ask before each task")
	flags.StringArrayVar(&r.Approve, "approve", nil, "answer yes to the strategy's question with this `name`")
	flags.Var(checkedFlag{&r.Slice, "I/N", checkSlice}, "slice", "run only slice I of N equal slices of the hosts")
	flags.BoolVar(&r.SliceAnyway, "slice-anyway", false, "slice even a play that coordinates its hosts")
	flags.StringVar(resume, "resume", "", "go on with the run that has this `ID`, or the last one")
	flags.BoolVar(&r.RerunUnknown, "rerun-unknown", false, "with --resume, go on although a task's outcome is unknown, and run it again if it had not finished")
	flags.BoolVar(&list.Hosts, "list-hosts", false, "list each play's hosts, and run nothing")
	flags.BoolVar(&list.Tasks, "list-tasks", false, "list each play's tasks, and run nothing")
	flags.BoolVar(&list.Tags, "list-tags", false, "list each play's tags, and run nothing")
	flags.BoolVar(&list.Syntax, "syntax-check", false, "load the playbooks, and run nothing")
}

// executionFlags are those of every command that works on hosts.
func (a *app) executionFlags(flags *pflag.FlagSet) {
	flags.SortFlags = false
	a.inventoryFlags(flags)
	a.limitFlag(flags)
	a.extraVarsFlags(flags)
	flags.BoolVarP(&a.request.Check, "check", "C", false, "change nothing, and report what would change")
	a.settingFlag(flags, toggle, "diff", "D", "show what changes in files")
	a.verbosityFlag(flags)
	a.viewFlags(flags)
	a.connectionFlags(flags)
	a.becomeFlags(flags)
	a.vaultFlags(flags)
	a.showSecretsFlag(flags)
	a.settingFlag(flags, repeated, "module-path", "M", "a `folder` of Python modules")
	a.pluginFlag(flags)
	flags.BoolVar(&a.request.FlushCache, "flush-cache", false, "forget the hosts' cached facts first")
}

// run carries out the request, or with it resumes the run of that name.
func (a *app) run(cmd *cobra.Command, resume string) error {
	return a.execute(cmd, func(p *runtime.Project) (int, error) {
		if resume != "" {
			return p.Resume(cmd.Context(), resume)
		}
		return p.Run(cmd.Context())
	})
}

// execute opens the request for work that changes hosts. It shows the run, and says how to
// resume one that stops early.
func (a *app) execute(cmd *cobra.Command, work func(*runtime.Project) (int, error)) error {
	cmd.Flags().Visit(func(f *pflag.Flag) { a.request.Command.Flags = append(a.request.Command.Flags, f.Name) })
	var hint string
	c := runtime.Caller{
		Events: func(e runtime.Event) {
			if d, ok := e.(runtime.Decision); ok && d.Kind == runtime.RolledBack {
				hint = "" // there is nothing to go on with
			}
		},
		Started: func(s runtime.Started) {
			hint = a.resumeHint(s)
			a.interrupt.hint.Store(&hint)
		},
	}
	if a.request.Command.Output == "" {
		c.Stdout = os.Stdout
	}
	p, err := a.openForRun(c, a.runPrinter)
	if err != nil {
		return err
	}
	code, err := work(p)
	if code != 0 && err == nil && hint != "" {
		a.screen.Notice(hint)
	}
	return problem.Exit(code, err)
}

func (a *app) resumeHint(s runtime.Started) string {
	switch {
	case s.ID == "" || a.request.AdHoc != nil || a.request.Step:
		return ""
	case s.Unresumable != nil:
		return "This run cannot be resumed: " + s.Unresumable.Error()
	case s.Plan != "":
		return "If the plan refused a change, plan again. Otherwise, to go on from here: drover run --resume " + s.ID + varFlags(s.Needs)
	}
	return "To go on from here: drover run --resume " + s.ID + varFlags(s.Needs)
}

// varFlags returns the flags that give variables of these names, each after a space.
func varFlags(names []string) (flags string) {
	for _, name := range names {
		flags += " -e " + name + "=..."
	}
	return flags
}

func checkSlice(text string) error {
	if text == "" { // which in a request means every host
		return errors.New("give I/N, such as 2/3")
	}
	return (&runtime.Request{Slice: text}).Validate()
}
