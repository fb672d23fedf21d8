package cli

import "github.com/spf13/cobra"

func (a *app) approve() *cobra.Command { return &cobra.Command{Use: "approve"} }

func (a *app) reject() *cobra.Command { return &cobra.Command{Use: "reject"} }
