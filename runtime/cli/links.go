package cli

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/runtime"
	"github.com/drover-run/drover/runtime/internal/project"
)

// ansibleCommands maps the names of links to the commands that they stand for.
var ansibleCommands = map[string]string{
	"ansible":           "adhoc",
	"ansible-playbook":  "run",
	"ansible-inventory": "inventory",
	"ansible-vault":     "vault",
}

// ansibleVersion is the ansible-core whose results drover gives.
const ansibleVersion = "2.20.3"

// standIn makes cmd the whole program, under one of Ansible's names.
func (a *app) standIn(cmd *cobra.Command, program string) *cobra.Command {
	own := "drover " + cmd.Name()
	for _, c := range append(cmd.Commands(), cmd) {
		c.Example = strings.ReplaceAll(c.Example, own, program)
	}
	cmd.Use = program + strings.TrimPrefix(cmd.Use, cmd.Name())
	cmd.CompletionOptions.DisableDefaultCmd = true

	// Scripts read the first line, and some the second.
	cmd.Version = ansibleVersion
	cmd.Flags().Bool("version", false, "show the version")
	cobra.AddTemplateFunc("ansibleVersion", func() string {
		var file string
		if s, err := a.settings(); err == nil {
			file = s.AnsibleFile
		}
		// Molecule and ansible-lint refuse a version other than that of the package they import.
		version, location := ansibleVersion, ""
		if installed, root, ok := project.AnsibleCore(); ok {
			version, location = installed, "  ansible python module location = "+root+"\n"
		}
		executable, _ := os.Executable()
		return fmt.Sprintf("%s [core %s]\n  config file = %s\n%s  executable location = %s\n  drover version = %s\n",
			program, version, cmp.Or(file, "None"), location, executable, runtime.Version())
	})
	cmd.SetVersionTemplate("{{ansibleVersion}}")
	return cmd
}
