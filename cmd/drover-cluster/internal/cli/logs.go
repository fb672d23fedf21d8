package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/client"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime"
)

func (a *app) logs() *cobra.Command {
	var follow bool
	var only logFilter
	style := runtime.Style{Colour: os.Getenv("NO_COLOR") == ""}
	cmd := &cobra.Command{
		Use:     "logs ID|last",
		Short:   "Show each task's output, as a local run would",
		Example: "  drover-cluster logs last --follow\n  drover-cluster logs 3f2a9c1d7b604e58 --host 'web*' --task restart -v",
		Args:    cobra.ExactArgs(1),
		RunE: a.signing(func(ctx context.Context, c *client.Client, args []string) error {
			r, err := find(ctx, c.Cluster, args[0])
			if err != nil {
				return err
			}
			if args[0] != r.ID {
				fmt.Fprintf(a.errs, "launch %s: %s\n", r.ID, describe(asked(r)))
			}
			return a.printLogs(ctx, c, r, follow, &only, style)
		}),
	}
	a.keyFlag(cmd)
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on until the launch has ended")
	cmd.Flags().Func("host", "show only these hosts: `NAMES` with commas between, in which * is any text", only.addHosts)
	cmd.Flags().StringVar(&only.task, "task", "", "show only the tasks whose names hold this `TEXT`, in any case")
	cmd.Flags().CountVarP(&style.Verbosity, "verbose", "v", "show every result's values, and with -vv each task's place")
	return cmd
}

func (a *app) printLogs(ctx context.Context, c *client.Client, r *launch.Record, follow bool, only *logFilter, style runtime.Style) error {
	printer := runtime.NewPrinter(a.out, style)
	empty, whole := true, true
	for l, err := range c.Records(ctx, r, follow) {
		if err != nil {
			return errors.Join(printer.Flush(), err)
		}
		empty, whole = false, whole && l.Gap == ""
		for _, record := range only.pass(l) {
			printer.Print(l.Title, record)
		}
	}
	switch err := printer.Flush(); {
	case err != nil:
		return err
	case !whole:
		return problem.New("the log of %s is not whole, as its warnings say", r.ID).Fix("drover-cluster status %s has each host's result", r.ID)
	case r.Open() && !follow:
		fmt.Fprintf(a.errs, "\n%s has not ended; --follow shows the rest as it comes\n", r.ID)
	case empty:
		return problem.New("no slice of %s has run", r.ID).Fix("drover-cluster status %s says why", r.ID)
	case only.narrows() && !only.matched:
		return problem.New("no result in the log of %s is for such a host and task", r.ID).Fix("give --host whole names or patterns with *, and --task a part of a name")
	}
	return nil
}

func (a *app) report() *cobra.Command {
	var path string
	cmd := &cobra.Command{
		Use:     "report ID|last",
		Short:   "Write a launch's report as one HTML page",
		Example: "  drover-cluster report last -o report.html",
		Args:    cobra.ExactArgs(1),
		RunE: a.signing(func(ctx context.Context, c *client.Client, args []string) error {
			r, err := find(ctx, c.Cluster, args[0])
			if err != nil {
				return err
			}
			var page bytes.Buffer // so that a refusal leaves an earlier report as it is
			if err := c.Report(ctx, r, &page); err != nil {
				return err
			}
			file, err := runtime.CreatePageFile(cmp.Or(path, "drover-"+r.ID+".html"))
			if err != nil {
				return err
			}
			_, err = page.WriteTo(file)
			if err := cmp.Or(err, file.Close()); err != nil {
				return fmt.Errorf("the report is incomplete: %w", err)
			}
			fmt.Fprintln(a.errs, "wrote", line(file.Name()))
			return nil
		}),
	}
	a.keyFlag(cmd)
	cmd.Flags().StringVarP(&path, "output", "o", "", "write to this `FILE`, and not to drover-ID.html")
	return cmd
}
