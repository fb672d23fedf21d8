package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/drover-run/drover/runtime/internal/engine"
	"github.com/drover-run/drover/runtime/internal/event"
	"github.com/drover-run/drover/runtime/internal/output"
	"github.com/drover-run/drover/runtime/internal/playbook"
	"github.com/drover-run/drover/runtime/internal/project"
)

func init() { commands = append(commands, runCommand) }

func runCommand(a *app) *cobra.Command {
	var options engine.Options
	var list listing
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
			case a.resume.name != "":
				return nil
			case a.resume.consent || cmd.Flags().Changed("resume"):
				return errors.New(`name the run to resume, as in --resume last`)
			}
			return needs("a playbook", -1)(cmd, paths)
		},
		RunE: func(cmd *cobra.Command, paths []string) (err error) {
			a.noteCommand(cmd, "run", paths)
			if a.resume.name != "" {
				if paths, err = a.reopen(cmd.Flags(), paths); err != nil {
					return err
				}
			}
			return a.run(cmd.Context(), paths, options, list)
		},
	}
	flags := cmd.Flags()
	a.executionFlags(flags, &options)
	a.settingFlag(flags, repeated, "tags", "t", "tags", "run only tasks with these `tags`")
	a.settingFlag(flags, repeated, "skip-tags", "", "skip_tags", "leave out tasks with these `tags`")
	a.settingFlag(flags, toggle, "force-handlers", "", "force_handlers", "run notified handlers on hosts that failed")
	flags.StringVar(&options.StartAt, "start-at-task", "", "begin at the task with this `name`")
	flags.BoolVar(&options.Step, "step", false, "ask before each task")
	flags.StringArrayVar(&options.Approve, "approve", nil, "answer yes to the strategy's question with this `name`")
	flags.Var(&options.Slice, "slice", "run only slice I of N equal slices of the hosts")
	flags.BoolVar(&options.SliceAnyway, "slice-anyway", false, "slice even a play that coordinates its hosts")
	a.resumeFlags(flags)
	flags.BoolVar(&list.hosts, "list-hosts", false, "list each play's hosts, and run nothing")
	flags.BoolVar(&list.tasks, "list-tasks", false, "list each play's tasks, and run nothing")
	flags.BoolVar(&list.tags, "list-tags", false, "list each play's tags, and run nothing")
	flags.BoolVar(&list.syntax, "syntax-check", false, "load the playbooks, and run nothing")
	return cmd
}

// executionFlags are those of every command that works on hosts.
func (a *app) executionFlags(flags *pflag.FlagSet, options *engine.Options) {
	flags.SortFlags = false
	a.inventoryFlags(flags)
	flags.StringVarP(&options.Limit, "limit", "l", "", "use only the hosts that match this `pattern`, or those in @file")
	a.extraVarsFlags(flags)
	flags.BoolVarP(&options.Check, "check", "C", false, "change nothing, and report what would change")
	a.settingFlag(flags, toggle, "diff", "D", "diff", "show what changes in files")
	a.verbosityFlag(flags)
	a.viewFlags(flags, options)
	a.connectionFlags(flags)
	a.becomeFlags(flags)
	a.vaultFlags(flags)
	a.showSecretsFlag(flags)
	a.settingFlag(flags, repeated, "module-path", "M", "library", "a `folder` of Python modules")
	flags.StringArrayVar(&a.plugins, "plugin", nil, "also use the plugins in this Wasm `file`; may be repeated")
	flags.BoolVar(&options.FlushCache, "flush-cache", false, "forget the hosts' cached facts first")
}

func (a *app) run(ctx context.Context, paths []string, options engine.Options, list listing) error {
	a.preload = list == (listing{})
	p, err := a.open(ctx)
	if err != nil {
		return err
	}
	s := p.Settings
	printers, err := a.printers(s, options, list != listing{})
	if err != nil {
		return err
	}
	if err := a.resume.checkExtraVars(p); err != nil {
		return err
	}
	if err := p.Narrow(options.Limit, options.StartAt != "" || options.Step); err != nil {
		return err
	}
	books, err := p.Playbooks(ctx, paths)
	if err != nil {
		return err
	}
	a.warnOfNoHosts(p, books)
	if list != (listing{}) {
		return a.list(ctx, p, books, list, options.Slice)
	}
	if s.RetryFiles {
		printers = append(printers, &retryFiles{a.screen, s.RetryFilesDir, books})
	}
	return a.execute(ctx, p, books, options, printers)
}

func (a *app) execute(ctx context.Context, p *project.Project, books []*playbook.Playbook, options engine.Options, printers []output.Printer) (err error) {
	if options.Passwords, err = a.passwords(ctx, p.Settings); err != nil {
		return err
	}
	paceCollector(len(p.Inventory.Hosts()))
	options.Diff = p.Settings.Diff
	options.Prompter = a.prompter(options.Step)
	options.Stop = a.interrupt.stopped.Done()
	options.Events = func(e event.Event) {
		for _, printer := range printers {
			printer.Print(e)
		}
	}
	code, err := a.runRecorded(ctx, p, books, options)
	if err != nil {
		code = max(code, exitError)
	}
	return exit{code, err}
}
