package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/inventory/show"
	"github.com/drover-run/drover/runtime/internal/project"
)

func init() { commands = append(commands, inventoryCommand) }

type inventoryOptions struct {
	list, graph, yaml, vars bool
	host, limit, output     string
}

func inventoryCommand(a *app) *cobra.Command {
	var o inventoryOptions
	cmd := &cobra.Command{
		Use:   "inventory --list | --host HOST | --graph [GROUP]",
		Short: "Show the hosts, their groups and their variables",
		Example: `  drover inventory -i hosts.ini --graph
  drover inventory -i production --host web1 --yaml`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			text, err := a.showInventory(cmd.Context(), o, cmp.Or(args...))
			if err != nil {
				return err
			}
			if o.output != "" {
				return os.WriteFile(o.output, []byte(text), 0o600)
			}
			return a.emit([]byte(text))
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.list, "list", false, "show everything, as an inventory script would")
	flags.StringVar(&o.host, "host", "", "show one `host`'s variables")
	flags.BoolVar(&o.graph, "graph", false, "draw a group, by default all, and what it holds")
	flags.BoolVarP(&o.yaml, "yaml", "y", false, "with --list or --host, write YAML instead of JSON")
	a.settingFlag(flags, toggle, "export", "", "show each variable on its group instead of on every host")
	flags.BoolVar(&o.vars, "vars", false, "with --graph, show variables too, and decrypt secrets")
	flags.StringVarP(&o.limit, "limit", "l", "", "with --list, show only the hosts in this `pattern`")
	flags.StringVar(&o.output, "output", "", "write to this `file`")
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

func (a *app) showInventory(ctx context.Context, o inventoryOptions, group string) (string, error) {
	if group != "" && !o.graph {
		return "", problem.New("only --graph takes a group's name").Fix("narrow --list with --limit %s", group)
	}
	s, err := a.settings()
	if err != nil {
		return "", err
	}
	p, err := project.OpenVerbatim(ctx, s, a.projectOptions())
	if err != nil {
		return "", err
	}
	if len(p.Inventory.Hosts()) == 0 {
		a.screen.Warn("the inventory has no hosts; name one with -i")
	}
	l := show.Listing{Inventory: p.Inventory, Reader: p.Reader, ExtraVars: p.ExtraVars, PlaybookDir: cmp.Or(s.PlaybookDir, "."), Export: s.InventoryExport, MergeDicts: s.MergesDicts()}
	if o.yaml {
		l.Format = show.YAML
	}
	switch {
	case o.graph:
		return l.Graph(cmp.Or(group, "all"), o.vars)
	case !o.list:
		return l.Host(o.host)
	}
	if err := p.Inventory.Limit(o.limit); err != nil {
		return "", err
	}
	return l.List()
}

// emit writes data to standard output unchanged, and to no log.
func (a *app) emit(data []byte) error {
	if err := a.screen.Flush(); err != nil {
		return err
	}
	if _, err := os.Stdout.Write(data); !errors.Is(err, syscall.EPIPE) {
		return err
	}
	return nil
}
