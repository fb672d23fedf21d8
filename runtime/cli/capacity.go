package cli

import (
	"github.com/spf13/cobra"

	"github.com/drover-run/drover/runtime/internal/command/inspect"
)

func init() { commands = append(commands, capacityCommand) }

func capacityCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "capacity",
		Short:   "Show how many hosts this machine can drive at once",
		Example: "  drover capacity",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.screen.Raw([]byte(inspect.Capacity())) },
	}
}
