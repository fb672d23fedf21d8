package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/client"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/internal/problem"
)

// launchFlags are those that launch and relaunch share.
type launchFlags struct {
	slices        int // 0 unless given
	vars, secrets []string
	noSecrets     bool
	detach        bool
	again         bool // it is a relaunch
}

func (a *app) addLaunchFlags(cmd *cobra.Command, f *launchFlags) {
	a.keyFlag(cmd)
	cmd.Flags().Func("slices", "cut the hosts into `N` slices, instead of the job's number", func(text string) (err error) {
		if f.slices, err = strconv.Atoi(text); err != nil || f.slices < 1 {
			return fmt.Errorf("give a number from 1 to %d", order.MaxSlices)
		}
		return nil
	})
	cmd.Flags().StringArrayVarP(&f.vars, "extra-vars", "e", nil, "set a variable that the job allows, as `NAME=VALUE`, or several by a JSON object")
	cmd.Flags().StringArrayVar(&f.secrets, "secret", nil, "ask for a secret variable, or read it from a file (- is standard input), as `NAME[=FILE]`")
	cmd.Flags().BoolVar(&f.noSecrets, "no-secrets", false, "no -e is a secret, so queue the launch even if no worker answers")
	cmd.Flags().BoolVar(&f.detach, "detach", false, "print the launch's id, and do not wait")
}

func (a *app) launch() *cobra.Command {
	var flags launchFlags
	l := order.Launch{Vars: map[string]json.RawMessage{}}
	cmd := &cobra.Command{
		Use:     "launch JOB",
		Short:   "Run a job, and follow it to its recap",
		Example: "  drover-cluster launch deploy --slices 3 --limit web -e version=1.4 --secret token",
		Args:    cobra.ExactArgs(1),
		RunE: a.signing(func(ctx context.Context, c *client.Client, args []string) error {
			l.Job = args[0]
			return a.start(ctx, c, l, flags)
		}),
	}
	a.addLaunchFlags(cmd, &flags)
	cmd.Flags().StringVarP(&l.Limit, "limit", "l", "", "run only on the hosts of this `PATTERN`")
	cmd.Flags().BoolVarP(&l.Check, "check", "C", false, "change nothing, and report what would change")
	cmd.Flags().BoolVar(&l.Plan, "plan", false, "change nothing, and make a plan of what would change")
	cmd.Flags().BoolVarP(&l.Diff, "diff", "D", false, "log how files change, if the job allows it")
	cmd.Flags().FuncP("tags", "t", "run only the tasks with these `TAGS`, if the job allows it", addTags(&l.Tags))
	cmd.Flags().Func("skip-tags", "leave out the tasks with these `TAGS`, if the job allows it", addTags(&l.SkipTags))
	return cmd
}

func addTags(tags *[]string) func(string) error {
	return func(text string) error {
		for tag := range strings.SplitSeq(text, ",") {
			if tag = strings.TrimSpace(tag); tag == "" {
				return errors.New("a tag is empty")
			}
			*tags = append(*tags, tag)
		}
		return nil
	}
}

func (a *app) relaunch() *cobra.Command {
	var flags launchFlags
	var failed bool
	cmd := &cobra.Command{
		Use:     "relaunch ID",
		Short:   "Launch a job again with the same options, at its project's current revision",
		Example: "  drover-cluster relaunch 3f2a9c1d7b604e58 --failed",
		Args:    cobra.ExactArgs(1),
		RunE: a.signing(func(ctx context.Context, c *client.Client, args []string) error {
			r, err := find(ctx, c.Cluster, args[0])
			if err != nil {
				return err
			}
			l, err := client.Again(r, failed)
			if err != nil {
				return err
			}
			flags.again = true
			flags.noSecrets = flags.noSecrets || len(flags.vars) == 0 // the history has the earlier ones already
			return a.start(ctx, c, l, flags)
		}),
	}
	a.addLaunchFlags(cmd, &flags)
	cmd.Flags().BoolVar(&failed, "failed", false, "only on the hosts that failed, or are unreachable, unknown or unfinished")
	return cmd
}

func (a *app) start(ctx context.Context, c *client.Client, l order.Launch, flags launchFlags) error {
	l.Slices = cmp.Or(flags.slices, l.Slices)
	d := client.Draft{Launch: l, Public: flags.noSecrets, Ask: secretAsker(ctx)}
	if err := cmp.Or(d.Validate(), setVars(d.Vars, flags.vars), setSecrets(&d, flags.secrets)); err != nil {
		a.exitCode = exitUsage
		return err
	}
	run, err := c.Submit(ctx, d)
	if errors.Is(err, client.ErrNoWorker) {
		if flags.detach {
			return problem.New("nothing was launched, since no worker has answered to say which variables are secret").
				Fix("start a worker, or if no variable is secret, queue the launch with --no-secrets")
		}
		fmt.Fprintln(a.errs, "waiting for a worker to say which variables are secret; nothing is launched until then")
	}
	for errors.Is(err, client.ErrNoWorker) {
		if err = awaitWorker(ctx, c.Cluster); err == nil {
			run, err = c.Submit(ctx, d)
		}
	}
	if err != nil {
		return err
	}
	if flags.again {
		// Only the signed order has the new values without those that are secret.
		if r, err := c.Cluster.Read(ctx, run); err == nil {
			fmt.Fprintf(a.errs, "relaunching %s\n", describe(asked(r)))
		}
	}
	if flags.detach {
		fmt.Fprintln(a.out, run.ID)
		return nil
	}
	fmt.Fprintf(a.errs, "launched %s\n", run.ID)
	return a.follow(ctx, c.Cluster, &launch.Record{Run: run})
}

// awaitWorker returns once a worker seems to be there. Asking one takes a signature, which a key may want a touch for.
func awaitWorker(ctx context.Context, c *launch.Cluster) error {
	for {
		workers, _ := c.Workers(ctx) // Temporal may come back too
		if slices.ContainsFunc(workers, func(w launch.Worker) bool { return !w.Gone() }) {
			return nil
		}
		select {
		case <-time.After(refreshEvery):
		case <-ctx.Done():
			return fmt.Errorf("nothing was launched (%w)", ctx.Err())
		}
	}
}
