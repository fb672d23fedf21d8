package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/config"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/web"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/worker"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime"
)

func (a *app) dev() *cobra.Command {
	var dir, file, listen string
	cmd := &cobra.Command{
		Use:     "dev",
		Short:   "Start Temporal, two workers and the console on this machine, for a first try",
		Example: "  drover-cluster dev\n  drover-cluster dev --config cluster.toml",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.runDev(cmd.Context(), dir, file, listen) },
	}
	cmd.Flags().StringVar(&dir, "dir", "drover-dev", "keep Temporal's database and log in this `FOLDER`")
	cmd.Flags().StringVarP(&file, "config", "c", "", "the workers' `FILE`; without one, --dir gets a sample with jobs and keys")
	listenFlag(cmd, &listen)
	return cmd
}

func (a *app) runDev(ctx context.Context, dir, file, listen string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	try, key := "JOB", ""
	if file == "" {
		file, key = filepath.Join(dir, "cluster.toml"), filepath.Join(dir, "key")
		try = "hello --key " + key
		if _, err := os.Stat(file); err != nil {
			if err := writeStarter(dir); err != nil {
				return problem.New("cannot write the sample: %w", err).Fix("name an empty folder with --dir")
			}
		}
	}
	if _, err := config.Load(file); err != nil {
		a.exitCode = launch.ExitRefused
		return err
	}
	console, err := web.Listen(listen)
	if err != nil {
		return err
	}
	defer console.Close()
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	stop, err := a.startTemporal(ctx, dir, end)
	if err != nil {
		return err
	}
	defer stop()
	fmt.Fprintf(a.errs, "Temporal is at %s. In another terminal, try:\n  drover-cluster launch %s --address %[1]s\n", a.connection.address, try)
	defer context.AfterFunc(ctx, func() {
		if _, ended := errors.AsType[*problem.Problem](context.Cause(ctx)); ended {
			fmt.Fprintln(a.errs, "Temporal has ended, so the workers stop once their slices have ended or lost their leases")
		}
	})()
	workers, serving := errgroup.WithContext(ctx)
	for _, name := range []string{"dev-1", "dev-2"} {
		workers.Go(func() error {
			return a.serve(serving, worker.Options{Config: file, Worker: launch.Worker{Name: name, Capacity: max(1, runtime.Capacity()/2)}})
		})
	}
	workers.Go(func() error { return a.serveDevConsole(serving, console, key) })
	err = workers.Wait()
	if ended, ok := errors.AsType[*problem.Problem](context.Cause(ctx)); ok {
		return ended
	}
	return err
}

// serveDevConsole signs with the sample's key. Without that it says how to start a console.
func (a *app) serveDevConsole(ctx context.Context, console *web.Console, key string) error {
	c, err := a.connection.dial(ctx, io.Discard)
	if err != nil {
		return err
	}
	defer c.Temporal.Close()
	if a.key = key; key != "" {
		caller, done, err := a.open(ctx, c, func(string) ([]byte, error) { return nil, errors.New("it is encrypted") })
		if err == nil {
			defer done()
			fmt.Fprintf(a.errs, "Or open the console:\n  %s\n", console.Address())
			return console.Serve(ctx, caller)
		}
		fmt.Fprintln(a.errs, "warning:", lines(err.Error()))
	}
	fmt.Fprintf(a.errs, "For the console, run:\n  drover-cluster web --address %s\n", a.connection.address)
	return console.Close()
}

// startTemporal returns once the development server answers. If that ends, it ends ctx.
func (a *app) startTemporal(ctx context.Context, dir string, end context.CancelCauseFunc) (stop func(), err error) {
	host, port, _ := net.SplitHostPort(a.connection.address) // a bad address has no host
	if !net.ParseIP(host).IsLoopback() {
		return nil, problem.New("the development server has no access control, so it cannot listen at %s", a.connection.address).Fix("give --address 127.0.0.1:PORT")
	}
	if other, err := net.Dial("tcp", a.connection.address); err == nil {
		other.Close()
		return nil, problem.New("something is listening at %s already", a.connection.address).Fix("choose another port with --address")
	}
	log, err := os.Create(filepath.Join(dir, "temporal.log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	server := exec.Command("temporal", "server", "start-dev", "--headless", "--ip", host, "--port", port,
		"--namespace", a.connection.Namespace, "--db-filename", filepath.Join(dir, "temporal.db"))
	server.Stdout, server.Stderr = log, log
	server.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // it must outlast a Ctrl-C, until the workers have drained
	if err := server.Start(); err != nil {
		return nil, problem.New("cannot start Temporal: %w", err).Fix("install its CLI, such as conda-forge's temporalio-cli, and put it on PATH")
	}
	ended := make(chan struct{})
	go func() {
		_ = server.Wait() // its state tells
		end(problem.New("Temporal has ended (%v)", server.ProcessState).Fix("see %s", log.Name()))
		close(ended)
	}()
	stop = func() {
		_ = server.Process.Signal(syscall.SIGTERM) // it may have ended
		defer time.AfterFunc(5*time.Second, func() { _ = server.Process.Kill() }).Stop()
		<-ended
	}
	for deadline := time.After(time.Minute); ; {
		c, err := a.connection.dial(ctx, io.Discard)
		if err == nil {
			c.Temporal.Close()
			return stop, nil
		}
		select {
		case <-time.After(100 * time.Millisecond):
			continue
		case <-deadline:
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
		stop()
		return nil, fmt.Errorf("cannot start Temporal: %w", err)
	}
}
