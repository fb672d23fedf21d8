package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/config"
	"github.com/drover-run/drover/runtime/internal/engine"
	"github.com/drover-run/drover/runtime/internal/output"
	"github.com/drover-run/drover/runtime/internal/playbook"
)

func init() { commands = append(commands, adhocCommand) }

type adhocOptions struct {
	engine.Options
	background         uint
	oneLine, listHosts bool
	tree               string
}

func adhocCommand(a *app) *cobra.Command {
	var o adhocOptions
	cmd := &cobra.Command{
		Use:   "adhoc PATTERN",
		Short: "Run one action on some hosts",
		Example: `  drover adhoc all -i inventory.ini -m ping
  drover adhoc web -a uptime -o
  drover adhoc db -b -m file -a 'path=/srv/backup state=directory'`,
		Args: needs("a pattern of hosts", 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			a.noteCommand(cmd, "adhoc", args)
			return a.adhoc(cmd.Context(), args[0], o)
		},
	}
	flags := cmd.Flags()
	a.settingFlag(flags, single, "module-name", "m", "module_name", "the `action` to run (default command)")
	a.settingFlag(flags, single, "args", "a", "module_args", "its `arguments`: name=value, a command line, or a JSON object")
	flags.BoolVarP(&o.oneLine, "one-line", "o", false, "print one line for each host")
	flags.StringVarP(&o.tree, "tree", "t", "", "also keep each host's result in a file in this `folder`")
	flags.UintVarP(&o.background, "background", "B", 0, "run as an async job that may take this many `seconds`")
	a.settingFlag(flags, single, "poll", "P", "poll_interval", "the `seconds` between looks at that job; 0 leaves it running (default 15)")
	a.settingFlag(flags, single, "task-timeout", "", "task_timeout", "the `seconds` that the action may take")
	a.settingFlag(flags, single, "playbook-dir", "", "playbook_dir", "the `folder` with roles, files and group_vars")
	flags.BoolVar(&o.listHosts, "list-hosts", false, "list the hosts, and run nothing")
	a.executionFlags(flags, &o.Options)
	return cmd
}

func (a *app) adhoc(ctx context.Context, pattern string, o adhocOptions) error {
	a.preload, o.ShowsOutput = !o.listHosts, true
	p, err := a.open(ctx)
	if err != nil {
		return err
	}
	s := p.Settings
	shape := *s
	if o.oneLine {
		shape.StdoutCallback = "oneline"
	} else if !s.AdHocCallbacks {
		shape.StdoutCallback = "minimal"
	}
	printers, err := a.printers(&shape, o.Options, o.listHosts)
	if err != nil {
		return err
	}
	if len(p.Inventory.Hosts()) == 0 && !p.Inventory.Matches(pattern) {
		a.screen.Warn(noHosts)
	}
	if err := p.Inventory.Limit(o.Limit); err != nil {
		return err
	}
	hosts, err := p.Inventory.Match(pattern)
	switch {
	case err != nil:
		return err
	case len(hosts) == 0:
		a.screen.Warn("No hosts matched, nothing to do")
	}
	if o.listHosts {
		a.listHosts("  ", hosts)
		return nil
	}
	if s.ModuleArgs == "" && takesCommand(s.ModuleName) {
		p := problem.New("%s has no command to run", s.ModuleName).Fix("give it with -a, or name another action with -m")
		if strings.HasSuffix(pattern, ".yml") || strings.HasSuffix(pattern, ".toml") {
			p.Fix("run a playbook with: drover run %s", pattern)
		}
		return exit{exitSettings, p}
	}
	book, err := p.Loader.AdHoc(ctx, playbook.AdHoc{
		Pattern: pattern, Action: s.ModuleName, Args: s.ModuleArgs,
		Async: int(o.background), Poll: s.PollInterval, Dir: cmp.Or(s.PlaybookDir, "."),
	})
	if err != nil || len(hosts) == 0 {
		return err
	}

	if o.tree != "" {
		if err := os.MkdirAll(o.tree, 0o777); err != nil {
			return fmt.Errorf("--tree: %w", err)
		}
		printers = append(printers, output.Tree{Dir: o.tree, Screen: a.screen})
	}
	return a.execute(ctx, p, []*playbook.Playbook{book}, o.Options, printers)
}

func takesCommand(action string) bool {
	switch config.ShortName(action) {
	case "command", "shell", "raw", "script", "win_command", "win_shell":
		return true
	}
	return false
}
