package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/notice"
)

func (a *app) status() *cobra.Command {
	var wait bool
	cmd := &cobra.Command{
		Use:     "status ID|last",
		Short:   "Show a launch's slices, plan and questions, and once it has ended, its recap",
		Example: "  drover-cluster status 3f2a9c1d7b604e58 --wait",
		Args:    cobra.ExactArgs(1),
		RunE: a.connected(func(ctx context.Context, c *launch.Cluster, args []string) error {
			r, err := find(ctx, c, args[0])
			if err != nil {
				return err
			}
			if wait {
				return a.follow(ctx, c, r)
			}
			if r, err = c.Refresh(ctx, r); err != nil {
				return err
			}
			if reviewable(r) {
				a.showReview(ctx, c, r)
			}
			printLaunch(a.out, r)
			a.warnOfNotices(ctx, c, r)
			_, a.exitCode = r.Result()
			return nil
		}),
	}
	a.keyFlag(cmd)
	cmd.Flags().BoolVar(&wait, "wait", false, "follow it to its end")
	return cmd
}

func (a *app) warnOfNotices(ctx context.Context, c *launch.Cluster, r *launch.Record) {
	if r.Admission == nil || !r.Admission.Notify {
		return
	}
	warnings, err := notice.Undelivered(ctx, c, r.Run)
	if err != nil {
		warnings = append(warnings, err.Error())
	}
	for _, warning := range warnings {
		fmt.Fprintln(a.errs, "warning:", line(warning))
	}
}

// find returns the record of an ID, or of "last".
func find(ctx context.Context, c *launch.Cluster, id string) (*launch.Record, error) {
	run, err := c.Find(ctx, id)
	if err != nil {
		return nil, err
	}
	return c.Read(ctx, run)
}

func (a *app) workers() *cobra.Command {
	return &cobra.Command{
		Use:     "workers",
		Short:   "List the workers, with their capacity in use and their slices",
		Example: "  drover-cluster workers",
		Args:    cobra.NoArgs,
		RunE: a.connected(func(ctx context.Context, c *launch.Cluster, _ []string) error {
			workers, err := c.Loads(ctx)
			if err != nil {
				return err
			}
			if len(workers) == 0 {
				fmt.Fprintf(a.errs, "no worker has polled the queue %s of the namespace %s; start one with: drover-cluster worker\n", line(c.Queue), line(c.Namespace))
			}
			table := tabwriter.NewWriter(a.out, 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "WORKER\tCAPACITY\tIN USE\tLAST POLL\tSLICES")
			for _, w := range workers {
				ago := time.Since(w.LastPoll).Round(time.Second)
				last := fmt.Sprintf("%v ago", max(ago, 0))
				if w.Gone() {
					last += ", so it is gone"
				}
				var taken []string
				for _, t := range w.Slices {
					taken = append(taken, t.String())
				}
				fmt.Fprintf(table, "%s\t%d\t%d\t%s\t%s\n", line(w.Name), w.Capacity, w.InUse, last, line(cmp.Or(strings.Join(taken, ", "), "-")))
			}
			return table.Flush()
		}),
	}
}
