package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/config"
)

func init() { commands = append(commands, configCommand) }

func configCommand(a *app) *cobra.Command {
	var changed, asJSON bool
	cmd := &cobra.Command{
		Use:   "config [SETTING...]",
		Short: "Show each setting's value, and where it was set",
		Example: `  drover config --only-changed
  drover config forks roles_path --json`,
		RunE: func(_ *cobra.Command, names []string) error {
			s, err := a.settings()
			if err != nil {
				return err
			}
			entries, err := chooseEntries(s, names, changed)
			switch {
			case err != nil:
				return err
			case asJSON:
				return a.printJSON(entries)
			}
			a.showEntries(entries)
			if passed := s.PassedOver(); len(names) == 0 && len(passed) > 0 {
				a.screen.Println("\nThese have no effect on drover:")
				a.showEntries(passed)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&changed, "only-changed", false, "leave out the settings that nothing sets")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON list of name, value and origin")
	return cmd
}

func chooseEntries(s *config.Settings, names []string, changed bool) ([]config.Entry, error) {
	var known []string
	chosen := []config.Entry{}
	for _, e := range s.Entries() {
		known = append(known, e.Name)
		if (len(names) == 0 || slices.Contains(names, e.Name)) && (!changed || e.Origin != config.FromDefault) {
			chosen = append(chosen, e)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, problem.New("there is no setting %q", name).Fix(`"drover config" lists them`).Suggest(name, slices.Values(known))
		}
	}
	return chosen, nil
}

func (a *app) showEntries(entries []config.Entry) {
	const widestValue = 40 // one long path must not push every origin off the screen
	var names, values int
	for _, e := range entries {
		names, values = max(names, len(e.Name)), max(values, min(len(e.Value), widestValue))
	}
	for _, e := range entries {
		a.screen.Println(fmt.Sprintf("%-*s  %-*s  %s", names, e.Name, values, cmp.Or(e.Value, "-"), e.Origin))
	}
}
