package cli

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/drover-run/drover/runtime/internal/command/inspect"
)

func init() { commands = append(commands, inventoryCommand) }

func inventoryCommand(a *app) *cobra.Command {
	var q inspect.Inventory
	var path string
	cmd := &cobra.Command{
		Use:   "inventory --list | --host HOST | --graph [GROUP]",
		Short: "Show the hosts, their groups and their variables",
		Example: `  drover inventory -i hosts.ini --graph
  drover inventory -i production --host web1 --yaml`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := a.settings()
			if err != nil {
				return err
			}
			q.Group = cmp.Or(args...)
			text, err := q.Answer(cmd.Context(), s, a.projectOptions())
			if err != nil {
				return err
			}
			if path != "" {
				return os.WriteFile(path, []byte(text), 0o600)
			}
			return a.screen.Raw([]byte(text))
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&q.List, "list", false, "show everything, as an inventory script would")
	flags.StringVar(&q.Host, "host", "", "show one `host`'s variables")
	flags.BoolVar(&q.Graph, "graph", false, "draw a group, by default all, and what it holds")
	flags.BoolVarP(&q.YAML, "yaml", "y", false, "with --list or --host, write YAML instead of JSON")
	a.settingFlag(flags, toggle, "export", "", "show each variable on its group instead of on every host")
	flags.BoolVar(&q.Vars, "vars", false, "with --graph, show variables too, and decrypt secrets")
	flags.StringVarP(&q.Limit, "limit", "l", "", "with --list, show only the hosts in this `pattern`")
	flags.StringVar(&path, "output", "", "write to this `file`")
	a.settingFlag(flags, single, "playbook-dir", "", "also read the group_vars and host_vars in this `folder` (default the current one)")
	a.inventoryFlags(flags)
	a.extraVarsFlags(flags)
	a.vaultFlags(flags)
	a.verbosityFlag(flags)
	flags.AddFlag(refusedSwitch("toml", "use --yaml, or the default JSON"))
	flags.AddFlag(refusedSwitch("flush-cache", "drover caches no inventory; for facts, use drover run --flush-cache"))
	cmd.MarkFlagsOneRequired("list", "host", "graph")
	cmd.MarkFlagsMutuallyExclusive("list", "host", "graph")
	return cmd
}

func refusedSwitch(name, why string) *pflag.Flag {
	return &pflag.Flag{Name: name, Value: refusedFlag(why), NoOptDefVal: "true", Hidden: true}
}
