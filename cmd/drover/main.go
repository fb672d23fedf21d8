// Drover runs Ansible and TOML playbooks on many hosts over SSH. See "drover --help".
package main

import (
	"os"

	"github.com/drover-run/drover/runtime/cli"
)

func main() { os.Exit(cli.Main(os.Args)) }
