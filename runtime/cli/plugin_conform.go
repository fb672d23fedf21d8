package cli

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/conform"
)

func init() { pluginCommands = append(pluginCommands, pluginTest) }

func pluginTest(a *app) *cobra.Command {
	var o conform.Options
	var arguments []string
	cmd := &cobra.Command{
		Use:   "test FILE|NAME",
		Short: "Test a module against the ABI's rules, on a simulated fleet",
		Example: `  drover plugin test canary.wasm
  drover plugin test acme.wasm --only deploy --arg version=1.4
  drover plugin test core`,
		Args: needs("a Wasm file, a pinned module, or the built-in core or extras", 1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if o.Store, err = a.pluginOptions(); err != nil {
				return err
			}
			if o.Args, err = pairs("--arg", arguments); err != nil {
				return err
			}
			source := args[0]
			if !strings.ContainsAny(source, "./") && !conform.Builtin(source) {
				if source, err = pinnedFile(filepath.Dir(o.Store.Config), source); err != nil {
					return err
				}
			}
			broken := false
			err = conform.Check(cmd.Context(), source, o, func(v conform.Verdict) {
				broken = broken || v.Rule != ""
				a.showVerdict(v)
			})
			if err == nil && broken {
				a.screen.Println(`the rules are under "Rules" in sdk/ABI.md`)
				return problem.Exit(problem.ExitError, nil)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&o.Only, "only", "", "test only the plugin of this `name`")
	cmd.Flags().StringArrayVar(&arguments, "arg", nil, "give the plugins an argument, as `name=value`; may be repeated")
	a.verbosityFlag(cmd.Flags())
	return cmd
}

func (a *app) showVerdict(v conform.Verdict) {
	if v.Rule == "" {
		a.screen.Println(fmt.Sprintf("ok    %s: %d trials", v.Subject, v.Trials))
	} else {
		a.screen.Println(fmt.Sprintf("FAIL  %s broke the rule %s, in the trial %q\n      %s", v.Subject, v.Rule, v.Trial, oneLine(v.Err.Error())))
	}
	if v.Args.Len() > 0 {
		a.screen.Println("      its arguments were " + value.Repr(v.Args))
	}
	for _, note := range v.Notes {
		a.screen.Println("      note: " + note)
	}
}
