// Package cli is drover-cluster's command line.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/child"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/client"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
)

const exitUsage = 2

// An app is one run of the program.
type app struct {
	out, errs  io.Writer
	connection connection
	key        string
	caller     *client.Client // once a command has opened the key
	exitCode   int
	begun      bool // the command line was understood
	// The first signal ends a command's context, and the second this one.
	insisted context.Context
}

// Main runs the program, and returns its exit code.
func Main(args []string) int {
	a := &app{out: os.Stdout, errs: os.Stderr}
	ctx, interrupt := context.WithCancel(context.Background())
	defer interrupt()
	insisted, insist := context.WithCancel(context.Background())
	defer insist()
	a.insisted = insisted
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		interrupt()
		<-signals
		insist()
	}()

	// A closed terminal must not leave dev's Temporal behind. It may hang up twice, so
	// that is never the second signal.
	if !signal.Ignored(syscall.SIGHUP) {
		var release context.CancelFunc
		ctx, release = signal.NotifyContext(ctx, syscall.SIGHUP)
		defer release()
	}

	root := a.root()
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return a.exitCode
	}
	fmt.Fprintln(a.errs, "drover-cluster:", lines(err.Error()))
	switch {
	case !a.begun:
		return exitUsage
	case errors.Is(err, context.Canceled):
		return launch.ExitInterrupted
	}
	return max(a.exitCode, launch.ExitError)
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:              "drover-cluster",
		Short:            "Run drover's jobs in slices on many machines, through Temporal",
		Example:          "  drover-cluster dev\n  drover-cluster launch deploy --slices 3 -e version=1.4",
		SilenceErrors:    true,
		SilenceUsage:     true,
		PersistentPreRun: func(*cobra.Command, []string) { a.begun = true },
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		root.Version = build.Main.Version
	}
	a.connection.flags(root.PersistentFlags())
	root.AddCommand(a.launch(), a.relaunch(), a.status(), a.cancel(), a.history(), a.workers(), a.worker(), a.dev())
	root.AddCommand(a.jobs(), a.schedules(), a.approve(), a.reject(), a.logs(), a.report(), a.web(), &cobra.Command{
		Use: child.Command, Hidden: true, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return child.Main() },
	})
	return root
}

// connected makes a command's body of a function that needs the cluster.
func (a *app) connected(run func(ctx context.Context, c *launch.Cluster, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		c, err := a.connection.dial(cmd.Context(), io.Discard)
		if err != nil {
			return err
		}
		defer c.Temporal.Close()
		return run(cmd.Context(), c, args)
	}
}
