// Package cli is drover's command line. [Main] runs it.
//
// Each command has a file, which adds it to commands. Flags that stand for
// settings go through package config, so that they take their place in its
// order of precedence.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/internal/localpath"
	"github.com/drover-run/drover/internal/vault"
	"github.com/drover-run/drover/runtime/internal/config"
	"github.com/drover-run/drover/runtime/internal/journal"
	"github.com/drover-run/drover/runtime/internal/output"
	"github.com/drover-run/drover/runtime/internal/playbook"
	"github.com/drover-run/drover/runtime/internal/secret"
)

// Ansible's exit codes, other than those that a run itself gives.
const (
	exitError       = 1
	exitUsage       = 2
	exitUnparsable  = 4
	exitSettings    = 5
	exitInterrupted = 99
)

// commands holds a constructor for each command.
var commands []func(*app) *cobra.Command

// An app is what the commands of one invocation share.
type app struct {
	screen    *output.Screen
	interrupt *interrupt
	flags     map[string]config.Flag
	extraVars []string
	plugins   []string
	preload   bool // tasks are going to run
	started   bool // the command line was understood
	linked    bool // it goes by one of Ansible's names
	view      view
	survey    func(error) // if set, takes the settings' Python plugins, which otherwise end the command
	closers   []func()

	args    []string // after the program's name
	header  journal.Header
	resume  resuming
	mask    *secret.Set // for the screen; nil under --show-secrets
	secrets *secret.Set // for files
}

// Main runs the command that args, as in [os.Args], ask for, and returns the exit
// code. If args[0] is the name of one of Ansible's commands, it acts as that one.
func Main(args []string) int {
	paceCollector(0)
	ctx, interrupt := watchSignals()
	defer interrupt.close()
	a := &app{screen: output.NewScreen(os.Stdout, os.Stderr), interrupt: interrupt, flags: map[string]config.Flag{}, args: args[1:]}
	interrupt.announce(a.screen)

	root := a.root(filepath.Base(args[0]))
	root.SetArgs(append([]string{}, args[1:]...)) // given nil, cobra would read os.Args
	cmd, err := root.ExecuteContextC(ctx)
	code := a.finish(a.report(cmd, err))
	if err := a.screen.Flush(); err != nil && !errors.Is(err, syscall.EPIPE) {
		a.screen.Error("some output was lost: " + err.Error())
		code = max(code, exitError)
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
		Version: version(),
	}
	for _, newCommand := range commands {
		cmd := newCommand(a)
		if cmd.Name() == ansibleCommands[program] {
			root, a.linked = a.standIn(cmd, program), true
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

// An exit ends the command with a code. Its error is nil if all has been said.
type exit struct {
	code int
	err  error
}

func (e exit) Error() string { return fmt.Sprintf("exit %d: %v", e.code, e.err) }

// report shows what went wrong, and returns the exit code.
func (a *app) report(cmd *cobra.Command, err error) int {
	code := exitError
	if e, ok := errors.AsType[exit](err); ok {
		code, err = e.code, e.err
	} else if err == nil {
		return 0
	} else if problems, ok := errors.AsType[playbook.Problems](err); ok && !problems.Missing() && !errors.Is(problems[0], vault.ErrLocked) {
		code = exitUnparsable
	}
	switch {
	case err == nil:
	case errors.Is(err, context.Canceled):
		a.screen.Error("interrupted")
		return exitInterrupted
	case !a.started:
		a.screen.Error(fmt.Sprintf("%s\n  fix: see %q", strings.TrimSpace(err.Error()), cmd.CommandPath()+" --help"))
		return exitUsage
	default:
		a.showError(err)
	}
	return code
}

func (a *app) showError(err error) {
	if many, ok := err.(interface{ Unwrap() []error }); ok {
		for _, err := range many.Unwrap() {
			a.showError(err)
		}
		return
	}
	text := a.mask.Text(err.Error())
	if dir, err := localpath.Current(); err == nil && dir != "/" {
		text = strings.TrimPrefix(text, dir+"/")
	}
	a.screen.Error(text)
}
