package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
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
			_, a.exitCode = r.Result()
			return nil
		}),
	}
	a.keyFlag(cmd)
	cmd.Flags().BoolVar(&wait, "wait", false, "follow it to its end")
	return cmd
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
		Short:   "List the workers, and the slices that each has",
		Example: "  drover-cluster workers",
		Args:    cobra.NoArgs,
		RunE: a.connected(func(ctx context.Context, c *launch.Cluster, _ []string) error {
			workers, err := c.Workers(ctx)
			if err != nil {
				return err
			}
			if len(workers) == 0 {
				fmt.Fprintf(a.errs, "no worker has polled the queue %s of the namespace %s; start one with: drover-cluster worker\n", line(c.Queue), line(c.Namespace))
			}
			taken, err := slicesTaken(ctx, c)
			if err != nil {
				return err
			}
			table := tabwriter.NewWriter(a.out, 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "WORKER\tCAPACITY\tLAST POLL\tSLICES")
			for _, w := range workers {
				ago := time.Since(w.LastPoll).Round(time.Second)
				last := fmt.Sprintf("%v ago", max(ago, 0))
				if ago > 75*time.Second { // a poll lasts a minute
					last += ", so it is gone"
				}
				slices.Sort(taken[w.Name])
				fmt.Fprintf(table, "%s\t%d\t%s\t%s\n", line(w.Name), w.Capacity, last, line(cmp.Or(strings.Join(taken[w.Name], ", "), "-")))
			}
			return table.Flush()
		}),
	}
}

// slicesTaken returns the slices that each worker has now.
func slicesTaken(ctx context.Context, c *launch.Cluster) (map[string][]string, error) {
	runs, err := c.Latest(ctx, math.MaxInt, true)
	if err != nil {
		return nil, err
	}
	taken := map[string][]string{}
	for _, run := range runs {
		r, err := c.Refresh(ctx, &launch.Record{Run: run})
		if err != nil {
			return nil, err
		}
		for _, a := range r.Attempts {
			if a.Fate == "" {
				taken[a.Worker] = append(taken[a.Worker], fmt.Sprintf("%s %d/%d", r.ID, a.Slice, r.Pin().Slices))
			}
		}
	}
	return taken, nil
}
