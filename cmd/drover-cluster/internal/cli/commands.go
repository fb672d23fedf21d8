package cli

import "github.com/spf13/cobra"

// Commands returns the tree of commands, to make documentation from. Only [Main] can run them.
func Commands() *cobra.Command { return new(app).root() }
