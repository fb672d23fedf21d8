package cli

import (
	"github.com/spf13/cobra"

	"github.com/drover-run/drover/runtime"
)

func init() { commands = append(commands, adhocCommand) }

func adhocCommand(a *app) *cobra.Command {
	var background uint
	var listHosts bool
	cmd := &cobra.Command{
		Use:   "adhoc PATTERN",
		Short: "Run one action on some hosts",
		Example: `  drover adhoc all -i inventory.ini -m ping
  drover adhoc web -a uptime -o
  drover adhoc db -b -m file -a 'path=/srv/backup state=directory'`,
		Args: needs("a pattern of hosts", 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if listHosts {
				return a.listAdHoc(cmd.Context(), args[0])
			}
			a.request.AdHoc = &runtime.AdHoc{Pattern: args[0], Background: int(background)}
			return a.run(cmd, "")
		},
	}
	flags := cmd.Flags()
	a.settingFlag(flags, single, "module-name", "m", "the `action` to run (default command)")
	a.settingFlag(flags, single, "args", "a", "its `arguments`: name=value, a command line, or a JSON object")
	flags.BoolVarP(&a.request.Command.OneLine, "one-line", "o", false, "print one line for each host")
	flags.StringVarP(&a.request.Command.Tree, "tree", "t", "", "also keep each host's result in a file in this `folder`")
	flags.UintVarP(&background, "background", "B", 0, "run as an async job that may take this many `seconds`")
	a.settingFlag(flags, single, "poll", "P", "the `seconds` between looks at that job; 0 leaves it running (default 15)")
	a.settingFlag(flags, single, "task-timeout", "", "the `seconds` that the action may take")
	a.settingFlag(flags, single, "playbook-dir", "", "the `folder` with roles, files and group_vars")
	flags.BoolVar(&listHosts, "list-hosts", false, "list the hosts, and run nothing")
	a.executionFlags(flags)
	return cmd
}
