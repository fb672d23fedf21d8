package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/calendar"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/client"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
)

func (a *app) schedules() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "schedules",
		Short:   "List the schedules, with each one's next time and last launch",
		Example: "  drover-cluster schedules",
		Args:    cobra.NoArgs,
		RunE: a.connected(func(ctx context.Context, c *launch.Cluster, _ []string) error {
			schedules, err := client.Schedules(ctx, c)
			switch {
			case err != nil:
				return err
			case len(schedules) == 0:
				fmt.Fprintf(a.errs, "the queue %s has no schedules; a worker makes them from [schedules.NAME] in its file\n", line(c.Queue))
				return nil
			case asJSON:
				return printEach(a.out, schedules)
			}
			return printSchedules(a.out, schedules)
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON object for each")
	return cmd
}

func printSchedules(w io.Writer, schedules []client.Schedule) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SCHEDULE\tJOB\tCRON\tTIME ZONE\tNEXT\tLAST LAUNCH")
	for _, s := range schedules {
		next := "-"
		if zone, _ := calendar.Zone(s.TimeZone); s.Paused { // an unknown one is shown as UTC
			next = "paused"
		} else if !s.Next.IsZero() {
			next = s.Next.In(cmp.Or(zone, time.UTC)).Format(time.RFC3339)
		}
		job := describe(&order.Launch{Job: s.Job, Plan: s.Plan, Check: s.Check})
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", s.Name, job, line(oneLine(s.Cron)), line(s.TimeZone), next, line(cmp.Or(s.Last, "-")))
	}
	for _, s := range schedules {
		if s.Skipped != "" {
			fmt.Fprintf(table, "%s launched nothing last time: %s\n", s.Name, line(s.Skipped))
		}
	}
	return table.Flush()
}
