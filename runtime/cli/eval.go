package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/internal/localpath"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/runtime/internal/engine"
	"github.com/drover-run/drover/runtime/internal/lang"
)

func init() { commands = append(commands, evalCommand) }

func evalCommand(a *app) *cobra.Command {
	var jinja bool
	var host string
	cmd := &cobra.Command{
		Use:   "eval EXPRESSION",
		Short: "Try an expression or a template, and print its value as JSON",
		Example: `  drover eval 'filter(1..10, # % 3 == 0)'
  drover eval --jinja 'name | upper' -e name=web
  drover eval 'http://{{ inventory_hostname }}:{{ port ?? 80 }}' -i hosts.ini --host web1`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			syntax := lang.Expr
			if jinja {
				syntax = lang.Jinja
			}
			v, err := a.evaluate(cmd.Context(), args[0], syntax, host)
			if err != nil {
				return err
			}
			text, err := showValue(v)
			if err != nil {
				return err
			}
			return a.emit([]byte(text + "\n"))
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&jinja, "jinja", false, "read Jinja's syntax, as in YAML, instead of expr's")
	flags.StringVar(&host, "host", "localhost", "use this `host`'s variables and cached facts")
	a.settingFlag(flags, single, "playbook-dir", "", "look for group_vars, host_vars and files in this `folder` (default the current one)")
	a.inventoryFlags(flags)
	a.extraVarsFlags(flags)
	a.vaultFlags(flags)
	a.showSecretsFlag(flags)
	a.verbosityFlag(flags)
	return cmd
}

func (a *app) evaluate(ctx context.Context, source string, syntax lang.Syntax, host string) (any, error) {
	p, err := a.open(ctx)
	if err != nil {
		return nil, err
	}
	if _, ok := p.Inventory.Host(host); !ok {
		return nil, problem.New("the inventory has no host named %q", host).Fix("list its hosts with drover inventory --graph")
	}
	dir, err := localpath.Abs(cmp.Or(p.Settings.PlaybookDir, "."))
	if err != nil {
		return nil, err
	}
	scope, err := engine.HostScope(p, host, dir)
	if err != nil {
		return nil, err
	}
	template := p.Lang.Text(source, syntax, problem.Pos{})
	if lang.Constant(template) {
		template = p.Lang.Expression(source, syntax, problem.Pos{})
	}
	v, err := p.Lang.Eval(ctx, template, scope)
	v, _ = p.Mask().Value(v)
	return v, err
}

// showValue keeps a value on one line if it fits.
func showValue(v any) (string, error) {
	const width = 80
	if v == lang.Omit {
		return "omit", nil
	}
	text, err := pyjson.Encode(v, pyjson.Options{})
	if len(text) <= width {
		return text, err
	}
	return pyjson.Encode(v, pyjson.Options{Indent: 2})
}
