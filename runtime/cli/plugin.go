package cli

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/store"
	"github.com/drover-run/drover/sdk/abi"
)

func init() { commands = append(commands, pluginCommand) }

// pluginCommands holds a constructor for each command under "plugin".
var pluginCommands = []func(*app) *cobra.Command{pluginAdd, pluginList, pluginInspect, pluginRemove}

func pluginCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plugin",
		Short: "Manage the Wasm modules that a project uses",
		Example: `  drover plugin inspect canary.wasm
  drover plugin add canary.wasm --grant`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	for _, newCommand := range pluginCommands {
		cmd.AddCommand(newCommand(a))
	}
	return cmd
}

// pluginOptions names the drover.toml in force, or else one in the current folder.
func (a *app) pluginOptions() (store.Options, error) {
	s, err := a.settings()
	if err != nil {
		return store.Options{}, err
	}
	config, err := filepath.Abs(cmp.Or(s.File, "drover.toml"))
	return store.Options{CacheDir: s.CacheDir, Config: config, Native: project.Native, Log: a.log}, err
}

func pluginAdd(a *app) *cobra.Command {
	var grant bool
	cmd := &cobra.Command{
		Use:   "add FILE|URL",
		Short: "Pin a module in drover.lock, and show what it asks for",
		Example: `  drover plugin add plugins/canary.wasm
  drover plugin add https://example.com/canary.wasm --grant`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			o, err := a.pluginOptions()
			if err != nil {
				return err
			}
			module, err := store.Examine(cmd.Context(), args[0], o)
			if err != nil {
				return err
			}
			if err := store.Add(o.Config, module, grant); err != nil {
				return err
			}
			a.screen.Println(fmt.Sprintf("pinned %s in %s", module.Name, filepath.Join(filepath.Dir(o.Config), store.LockFile)))
			return a.showModule(module, o.Config, false)
		},
	}
	cmd.Flags().BoolVar(&grant, "grant", false, "write the grants that it asks for into drover.toml")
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
			o, err := a.pluginOptions()
			if err != nil {
				return err
			}
			source := args[0]
			if !strings.ContainsAny(source, "./") {
				if source, err = pinnedFile(filepath.Dir(o.Config), source); err != nil {
					return err
				}
			}
			module, err := store.Examine(cmd.Context(), source, o)
			if err != nil {
				return err
			}
			a.screen.Println(module.Name)
			return a.showModule(module, o.Config, true)
		},
	}
}

// pinnedFile returns a module's file, if it is still what was pinned.
func pinnedFile(dir, name string) (string, error) {
	lock, err := store.ReadLock(dir)
	if err != nil {
		return "", err
	}
	pin, err := lock.Find(name)
	if err == nil {
		_, err = pin.Read(dir)
	}
	return pin.Path(dir), err
}

func (a *app) showModule(module *store.Candidate, config string, withArgs bool) error {
	all, err := store.ReadGrants(config)
	if err != nil {
		return err
	}
	a.screen.Println("  sha256 " + module.SHA256)
	for _, d := range module.Manifest.Plugins {
		a.screen.Println(strings.TrimSuffix(fmt.Sprintf("  %s %s: %s", d.Kind, d.Name, oneLine(d.Doc)), ": "))
		for _, arg := range d.Args {
			if withArgs && arg.Refused == "" {
				a.screen.Println(strings.TrimSuffix(fmt.Sprintf("    %s (%s): %s", oneLine(arg.Name), argSummary(arg), oneLine(arg.Doc)), ": "))
			}
		}
	}
	needs, granted := store.Asks(module.Manifest), all[module.Name]
	a.showGrants("it asks for", needs)
	a.showGrants("it is granted", granted)
	if len(store.GrantLines(store.Lacking(needs, granted))) > 0 {
		a.screen.Println(fmt.Sprintf("  to grant the rest, add it with --grant, or edit [grants.%s] in drover.toml", module.Name))
	}
	if slices.ContainsFunc([]string{"exec", "write"}, func(right string) bool { return slices.Contains(needs.Target, right) }) {
		a.screen.Println("  exec or write on a target is full control of that target")
	}
	if len(needs.Programs) > 0 || slices.Contains(needs.Sessions, "local") {
		a.screen.Println("  a program or a local session can be full control of this machine")
	}
	return nil
}

// oneLine keeps a module's own words from passing for lines of ours.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func argSummary(arg abi.Arg) string {
	summary := string(cmp.Or(arg.Type, abi.TypeRaw))
	if arg.Required {
		summary += ", required"
	}
	if arg.Default != nil {
		summary += ", default " + oneLine(fmt.Sprint(arg.Default))
	}
	return summary
}

func (a *app) showGrants(title string, grants abi.Grants) {
	lines := store.GrantLines(grants)
	if len(lines) == 0 {
		a.screen.Println("  " + title + " nothing")
		return
	}
	a.screen.Println("  " + title + ":\n    " + strings.Join(lines, "\n    "))
}

func pluginList(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List the pinned modules, and check their files",
		Example: "  drover plugin list",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			o, err := a.pluginOptions()
			if err != nil {
				return err
			}
			return a.listModules(o.Config)
		},
	}
}

func (a *app) listModules(config string) (broken error) {
	dir := filepath.Dir(config)
	lock, err := store.ReadLock(dir)
	if err != nil {
		return err
	}
	grants, err := store.ReadGrants(config)
	if err != nil {
		return err
	}
	if len(lock.Modules) == 0 {
		a.screen.Notice(`no module is pinned; "drover plugin add" pins one`)
	}
	for _, name := range slices.Sorted(maps.Keys(lock.Modules)) {
		pin := lock.Modules[name]
		a.screen.Println(fmt.Sprintf("%s  %s  %.12s\n  %s", name, pin.File, pin.SHA256, store.Summary(pin.Plugins)))
		a.showGrants("it is granted", grants[name])
		if _, err := pin.Read(dir); err != nil {
			a.showError(err)
			broken = problem.Exit(problem.ExitError, nil)
		}
	}
	return broken
}

func pluginRemove(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "remove NAME",
		Short:   "Drop a module's pin and its grants, and leave its file",
		Example: "  drover plugin remove canary",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			o, err := a.pluginOptions()
			if err != nil {
				return err
			}
			pin, err := store.Remove(o.Config, args[0])
			if err == nil {
				a.screen.Println(fmt.Sprintf("removed %s and its grants; its file %s is left", args[0], pin.File))
			}
			return err
		},
	}
}
