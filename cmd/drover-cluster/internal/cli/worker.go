package cli

import (
	"context"
	"fmt"
	"os"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/config"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/worker"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime"
)

func (a *app) worker() *cobra.Command {
	var o worker.Options
	var check bool
	cmd := &cobra.Command{
		Use:     "worker",
		Short:   "Admit launches and run their slices",
		Long:    "Admit launches and run their slices.\n\nThe first SIGTERM or Ctrl-C lets running slices finish. The second kills their tasks.",
		Example: "  drover-cluster worker --config /etc/drover/cluster.toml --metrics 127.0.0.1:9464\n  drover-cluster worker --config /etc/drover/cluster.toml --check",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if check {
				return a.checkFile(o.Config)
			}
			if o.Name == "" {
				host, err := os.Hostname()
				if err != nil {
					return err
				}
				o.Name = fmt.Sprintf("%s-%d", host, os.Getpid())
			}
			if o.Capacity < 1 || strings.ContainsFunc(o.Name, unicode.IsSpace) {
				a.exitCode = exitUsage
				return problem.New("--capacity must be at least 1, and --name one word")
			}
			if o.Capacity > runtime.Capacity() {
				fmt.Fprintf(a.errs, "warning: this machine can drive only %d hosts at once; drover capacity says why\n", runtime.Capacity())
			}
			if _, err := config.Load(o.Config); err != nil {
				a.exitCode = launch.ExitRefused
				return err
			}
			return a.serve(cmd.Context(), o)
		},
	}
	cmd.Flags().StringVarP(&o.Config, "config", "c", "cluster.toml", "the workers' `FILE`")
	cmd.Flags().StringVar(&o.Name, "name", "", "what to call this worker, instead of its machine's name and process id")
	cmd.Flags().IntVar(&o.Capacity, "capacity", runtime.Capacity(), "take slices of up to `N` hosts in all, instead of what drover capacity prints")
	cmd.Flags().Lookup("capacity").DefValue = "0" // or the manual page would give that of the machine that built it
	cmd.Flags().StringVar(&o.Metrics, "metrics", "", "serve Prometheus metrics to anyone who can reach `HOST:PORT`")
	cmd.Flags().BoolVar(&check, "check", false, "only check the file, with its settings, secrets and playbooks, and exit with 5 if it has a fault")
	return cmd
}

func (a *app) checkFile(path string) error {
	_, faults := config.Check(path)
	for _, fault := range faults {
		fmt.Fprintln(a.errs, lines(fault.Error()))
		a.exitCode = launch.ExitRefused
	}
	if len(faults) == 0 {
		fmt.Fprintf(a.out, "%s is sound\n", line(path))
	}
	return nil
}

func (a *app) serve(ctx context.Context, o worker.Options) error {
	c, err := a.connection.dial(ctx, a.errs)
	if err != nil {
		return err
	}
	defer c.Temporal.Close()
	o.Drain = ctx.Done()
	return worker.Serve(a.insisted, c, o)
}
