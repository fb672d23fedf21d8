package cli

import "github.com/spf13/cobra"

func (a *app) jobs() *cobra.Command { return &cobra.Command{Use: "jobs"} }
