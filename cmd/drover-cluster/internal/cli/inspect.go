package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
)

func (a *app) status() *cobra.Command {
	var wait bool
	cmd := &cobra.Command{
		Use:     "status ID",
		Short:   "Show a launch's slices, and once it has ended, its recap",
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
			printLaunch(a.out, r)
			_, a.exitCode = r.Result()
			return nil
		}),
	}
	cmd.Flags().BoolVar(&wait, "wait", false, "follow it to its end")
	return cmd
}

func (a *app) history() *cobra.Command {
	var count uint
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "history",
		Short:   "Show who launched what, at which revision, on which hosts, and with what result",
		Example: "  drover-cluster history -n 100 --json",
		Args:    cobra.NoArgs,
		RunE: a.connected(func(ctx context.Context, c *launch.Cluster, _ []string) error {
			runs, err := c.Latest(ctx, int(cmp.Or(min(count, math.MaxInt), math.MaxInt)), false)
			for _, run := range runs {
				switch r, unreadable := c.Read(ctx, run); {
				case unreadable != nil: // it must not hide the others
					err = errors.Join(err, unreadable)
				case asJSON:
					err = errors.Join(err, json.NewEncoder(a.out).Encode(entryOf(r)))
				default:
					printEntry(a.out, r)
				}
			}
			return err
		}),
	}
	cmd.Flags().UintVarP(&count, "count", "n", 20, "show this many launches; 0 is all")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON object for each, with every host")
	return cmd
}

func printEntry(w io.Writer, r *launch.Record) {
	const namesShown = 5
	word, _ := r.Result()
	user := "-"
	if r.Admission != nil {
		user = who(&r.Admission.Verdict)
	}
	fmt.Fprintf(w, "%s  %s  %-9s  %s  %s\n", line(r.ID), stamp(r.Started), word, user, describe(asked(r)))
	if pin := r.Pin(); pin != nil {
		names := strings.Join(r.Hosts[:min(len(r.Hosts), namesShown)], ", ")
		if more := len(r.Hosts) - namesShown; more > 0 {
			names += fmt.Sprintf(" and %d more", more)
		}
		fmt.Fprintf(w, "  at %s\n  on %s: %s (%s)\n", line(pin.Revision), line(pin.Inventory), line(names), census(r.Results()))
	}
	for _, cause := range causes(r) {
		cause, _, _ = strings.Cut(cause, "\n")
		fmt.Fprintf(w, "  %s\n", line(strings.TrimSpace(cause)))
	}
}

// An entry is a launch in history --json.
type entry struct {
	ID      string    `json:"id"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
	launch.Verdict
	Launch    *order.Launch `json:"launch"`
	Revision  string        `json:"revision,omitempty"`
	Inventory string        `json:"inventory,omitempty"`
	Result    string        `json:"result"`
	ExitCode  int           `json:"exit_code"`
	Notes     []string      `json:"notes,omitempty"`
	Hosts     []launch.Host `json:"hosts,omitempty"`
	order.Signed
}

func entryOf(r *launch.Record) entry {
	e := entry{ID: r.ID, Started: r.Started, Ended: r.Closed, Launch: asked(r), Notes: notes(r), Hosts: r.Results(), Signed: r.Signed}
	e.Result, e.ExitCode = r.Result()
	if r.Admission != nil {
		e.Verdict = r.Admission.Verdict
	}
	if pin := r.Pin(); pin != nil {
		e.Revision, e.Inventory = pin.Revision, pin.Inventory
	}
	return e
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
