// Package commands shows drover-cluster's commands to the tool that writes their manual
// pages, which cannot import an internal package of this folder.
package commands

import (
	"github.com/spf13/cobra"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/cli"
)

// Tree returns the commands. They cannot be run.
func Tree() *cobra.Command { return cli.Commands() }
