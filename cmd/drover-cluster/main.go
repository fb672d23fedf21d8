// Drover-cluster runs drover's jobs in slices on many machines, through Temporal.
// docs/cluster.md is its manual.
//
// A caller signs an order (internal/order), and starts a workflow with it
// (internal/launch). Workers (internal/worker) hold the order against their file
// (internal/config), fetch the project (internal/checkout), and run each slice in a
// process of its own (internal/child).
package main

import (
	"os"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
