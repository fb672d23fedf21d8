package cli

import (
	"github.com/spf13/cobra"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/command/manage"
)

func init() { commands = append(commands, pluginCommand) }

func pluginCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plugin",
		Short: "Manage the Wasm modules that a project uses",
		Example: `  drover plugin inspect canary.wasm
  drover plugin add canary.wasm --grant`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(pluginAdd(a), pluginList(a), pluginInspect(a), pluginRemove(a), pluginTest(a), pluginNew(a))
	cmd.AddCommand(pluginSync(a), pluginUpdate(a), pluginSign(a), pluginPush(a), pluginCompile(a))
	return cmd
}

func pluginAdd(a *app) *cobra.Command {
	var grant bool
	var offer manage.Offer
	cmd := &cobra.Command{
		Use:   "add FILE|URL|FOLDER|role:NAME|collection:NAME",
		Short: "Pin a module in drover.lock, and show what it asks for",
		Example: `  drover plugin add plugins/canary.wasm
  drover plugin add https://example.com/canary.wasm --grant
  drover plugin add oci://registry.example.com/acme/canary:1.4.0
  drover plugin add role:nginx`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("sha256") && offer.SHA256 == "" {
				return problem.New("--sha256 is empty").Fix("give all 64 hexadecimal digits")
			}
			offer.Source = args[0]
			return a.withPlugins(func(p manage.Plugins) error { return p.Add(cmd.Context(), offer, grant) })
		},
	}
	cmd.Flags().BoolVar(&grant, "grant", false, "write the grants that it asks for into drover.toml")
	cmd.Flags().StringVar(&offer.SHA256, "sha256", "", "refuse it unless it has this `checksum`")
	cmd.Flags().StringVar(&offer.Name, "name", "", "pin it under this `name`, with that name's grants")
	return cmd
}

func pluginInspect(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "inspect NAME|FILE|URL",
		Short: "Show a module's plugins, their arguments, and what it asks for",
		Example: `  drover plugin inspect canary
  drover plugin inspect downloads/canary.wasm`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withPlugins(func(p manage.Plugins) error { return p.Inspect(cmd.Context(), args[0]) })
		},
	}
}

func pluginList(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List the pinned modules, and check their files",
		Example: "  drover plugin list",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return a.withPlugins(manage.Plugins.List)
		},
	}
}

func pluginRemove(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "remove NAME",
		Short:   "Drop a module's pin and its grants, and leave its file",
		Example: "  drover plugin remove canary",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			return a.withPlugins(func(p manage.Plugins) error { return p.Remove(args[0]) })
		},
	}
}

func pluginTest(a *app) *cobra.Command {
	var only string
	var arguments []string
	cmd := &cobra.Command{
		Use:   "test FILE|NAME",
		Short: "Test a module against the ABI's rules, on a simulated fleet",
		Example: `  drover plugin test canary.wasm
  drover plugin test acme.wasm --only deploy --arg version=1.4
  drover plugin test core`,
		Args: needs("a Wasm file, a pinned module, or the built-in core or extras", 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withPlugins(func(p manage.Plugins) error { return p.Test(cmd.Context(), args[0], only, arguments) })
		},
	}
	cmd.Flags().StringVar(&only, "only", "", "test only the plugin of this `name`")
	cmd.Flags().StringArrayVar(&arguments, "arg", nil, "give the plugins an argument, as `name=value`; may be repeated")
	a.verbosityFlag(cmd.Flags())
	return cmd
}

func pluginNew(a *app) *cobra.Command {
	var kind, lang string
	cmd := &cobra.Command{
		Use:   "new NAME",
		Short: "Write a working plugin: a script, or a folder with its SDK, a Makefile and a playbook",
		Example: `  drover plugin new banner --kind action --lang starlark
  drover plugin new waves --kind strategy --lang rust
  drover plugin new motd --kind action --lang go`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			return manage.NewPlugin(a.screen, args[0], kind, lang)
		},
	}
	cmd.Flags().StringVar(&kind, "kind", "action", "strategy, action, filter, connection, lookup, inventory or callback")
	cmd.Flags().StringVar(&lang, "lang", "go", "starlark, go, rust or c")
	return cmd
}

func (a *app) withPlugins(do func(manage.Plugins) error) error {
	s, err := a.settings()
	if err != nil {
		return err
	}
	plugins, err := manage.OpenPlugins(s, a.screen)
	if err != nil {
		return err
	}
	return do(plugins)
}
