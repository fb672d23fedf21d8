package cli

import "github.com/spf13/cobra"

func (a *app) web() *cobra.Command { return &cobra.Command{Use: "web"} }
