package cli

import (
	"fmt"
	golang "runtime"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/runtime"
)

func init() { commands = append(commands, versionCommand) }

func versionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Show drover's version, and the Ansible that it follows",
		Example: `  drover version`,
		Args:    cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			a.screen.Println(fmt.Sprintf("drover %s\nbuilt with %s for %s/%s\nfollows ansible-core %s",
				runtime.Version(), golang.Version(), golang.GOOS, golang.GOARCH, ansibleVersion))
		},
	}
}
