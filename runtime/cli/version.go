package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

func init() { commands = append(commands, versionCommand) }

// version is the Git tag or commit that Go stamped into the program.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func versionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Show drover's version, and the Ansible that it follows",
		Example: `  drover version`,
		Args:    cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			a.screen.Println(fmt.Sprintf("drover %s\nbuilt with %s for %s/%s\nfollows ansible-core %s",
				version(), runtime.Version(), runtime.GOOS, runtime.GOARCH, ansibleVersion))
		},
	}
}
