package cli

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/scaffold"
	"github.com/drover-run/drover/runtime/internal/store"
)

func init() { pluginCommands = append(pluginCommands, pluginNew) }

func pluginNew(a *app) *cobra.Command {
	var kind, lang string
	cmd := &cobra.Command{
		Use:   "new DIR",
		Short: "Write a working plugin, with its SDK, a Makefile and a playbook",
		Example: `  drover plugin new waves --kind strategy --lang rust
  drover plugin new motd --kind action --lang go`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			p, err := scaffold.New(args[0], kind, lang)
			if err != nil {
				return err
			}
			if err := refuseBuiltin(p); err != nil {
				return err
			}
			if err := p.Write(); err != nil {
				return err
			}
			a.screen.Println(fmt.Sprintf("wrote the %s %s in %s\nto try it, run in that folder:\n  make\n  drover run site.toml --plugin %s.wasm",
				p.Kind, p.Name, filepath.Join(p.Dir, p.Source), p.Module))
			return nil
		},
	}
	cmd.Flags().StringVar(&kind, "kind", "action", "strategy, action, filter or connection")
	cmd.Flags().StringVar(&lang, "lang", "go", "go, rust or c")
	return cmd
}

// refuseBuiltin says now what loading the built module would say later.
func refuseBuiltin(p *scaffold.Plugin) error {
	builtins, err := store.Open(store.Options{})
	if err != nil {
		return err
	}
	defer builtins.Close()
	if project.Native(p.Kind, p.Name) || slices.Contains(slices.Collect(builtins.Names(p.Kind)), p.Name) {
		return problem.At(problem.Pos{File: p.Dir}, "a plugin is named after its folder, and there is a built-in %s %s", p.Kind, p.Name).
			Fix("choose another name")
	}
	return nil
}
