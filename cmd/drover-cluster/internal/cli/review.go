package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/client"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/runtime"
)

// reviewable reports whether a launch has a plan, to which no slice is still adding.
func reviewable(r *launch.Record) bool {
	return r.Planned() != nil && (!r.Open() || len(r.Questions()) > 0) &&
		!slices.ContainsFunc(r.Attempts, func(a *launch.Attempt) bool { return a.Plan && a.Fate == "" })
}

// showReview prints a launch's plan, if the caller has a key that opens it without a passphrase.
func (a *app) showReview(ctx context.Context, c *launch.Cluster, r *launch.Record) {
	caller, err := a.caller, error(nil)
	if caller == nil {
		var done func()
		caller, done, err = a.open(ctx, c, func(string) ([]byte, error) {
			return nil, errors.New("it is encrypted, and ssh-agent does not hold it")
		})
		if err == nil {
			defer done()
		}
	}
	if err == nil {
		err = a.writeReview(ctx, caller, r)
	}
	if err != nil {
		fmt.Fprintln(a.errs, "only the plan's totals are shown:", lines(err.Error()))
	}
}

func (a *app) writeReview(ctx context.Context, c *client.Client, r *launch.Record) error {
	review, err := c.Review(ctx, r)
	if err != nil || review == nil {
		return err
	}
	if err := runtime.WriteReview(a.out, review, "text"); err != nil {
		return err
	}
	for slice := 1; slice <= r.Pin().Slices; slice++ {
		if r.PlanOf(slice) == nil {
			fmt.Fprintf(a.out, "This leaves out slice %d, which made no plan: %s\n", slice, someOf(r.HostsOf(slice)))
		}
	}
	_, err = fmt.Fprintln(a.out)
	return err
}
