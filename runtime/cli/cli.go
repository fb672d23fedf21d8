// Package cli is drover's command line. [Main] runs it.
//
// Each command has a file, which adds it to commands. It turns flags into a
// [runtime.Request] or into another package's options, and what comes back into text.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/show/output"
)

// commands holds a constructor for each command.
var commands []func(*app) *cobra.Command

// An app is what the commands of one invocation share.
type app struct {
	screen    *output.Screen
	interrupt *interrupt
	request   runtime.Request // what the flags say
	verbosity atomic.Int64
	started   bool // the command line was understood
	finishers []output.Finisher
	closers   []func()

	mask        func(string) string // hides the secrets that the project has met
	showSecrets bool                // on the screen, but never in a file
}

// Main runs the command that args, as in [os.Args], ask for, and returns the exit
// code. If args[0] is the name of one of Ansible's commands, it acts as that one.
func Main(args []string) int {
	paceCollector(0)
	ctx, interrupt := watchSignals()
	defer interrupt.close()
	a := &app{screen: output.NewScreen(os.Stdout, os.Stderr), interrupt: interrupt, mask: runtime.Mask{}.Text}
	a.request.Settings = config.Given{}
	interrupt.announce(a.screen)

	root := a.root(filepath.Base(args[0]))
	root.SetArgs(append([]string{}, args[1:]...)) // given nil, cobra would read os.Args
	cmd, err := root.ExecuteContextC(ctx)
	code := a.finish(a.report(cmd, err))
	if err := a.screen.Flush(); err != nil && !errors.Is(err, syscall.EPIPE) {
		a.screen.Error("some output was lost: " + err.Error())
		code = max(code, problem.ExitError)
	}
	for _, closer := range a.closers {
		closer()
	}
	return code
}

// Commands returns the tree of commands, to make documentation from. Only [Main]
// can run them.
func Commands() *cobra.Command { return new(app).root("drover") }

func (a *app) root(program string) *cobra.Command {
	root := &cobra.Command{
		Use:   "drover",
		Short: "Run Ansible and TOML playbooks on many hosts, with nothing installed there",
		Example: `  drover run site.yml -i inventory.ini
  drover adhoc all -i web1,web2 -m ping`,
		Version: runtime.Version(),
	}
	for _, newCommand := range commands {
		cmd := newCommand(a)
		if cmd.Name() == ansibleCommands[program] {
			root, a.request.AsAnsible = a.standIn(cmd, program), true
			break
		}
		root.AddCommand(cmd)
	}
	root.SilenceErrors, root.SilenceUsage = true, true
	a.prepare(root)
	return root
}

// prepare gives a command, and those under it, what all have in common.
func (a *app) prepare(cmd *cobra.Command) {
	acceptAbbreviations(cmd)
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			a.started = true
			return run(cmd, args)
		}
	}
	for _, sub := range cmd.Commands() {
		a.prepare(sub)
	}
}

// report shows what went wrong, and returns the exit code.
func (a *app) report(cmd *cobra.Command, err error) int {
	switch {
	case errors.Is(err, context.Canceled):
		a.screen.Error("interrupted")
	case err != nil && !a.started:
		a.screen.Error(fmt.Sprintf("%s\n  fix: see %q", strings.TrimSpace(err.Error()), cmd.CommandPath()+" --help"))
		return problem.ExitUsage
	default:
		a.showError(err)
	}
	return runtime.ExitCode(err)
}

func (a *app) showError(err error) {
	if a.showSecrets {
		a.screen.Fail(err, runtime.Mask{}.Text)
	} else {
		a.screen.Fail(err, a.mask)
	}
}
