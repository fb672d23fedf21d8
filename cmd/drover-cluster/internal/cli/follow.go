package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/api/serviceerror"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/internal/problem"
)

const (
	refreshEvery = 500 * time.Millisecond
	// explainAfter is how long a command waits for a worker before it says so.
	explainAfter = 3 * time.Second
	// patience is how long to wait for a Temporal that does not answer.
	patience = 10 * time.Minute
)

// watch returns a launch's record once it has closed. Until then, it shows it to seen now and then.
func (a *app) watch(ctx context.Context, c *launch.Cluster, r *launch.Record, seen func(*launch.Record)) (*launch.Record, error) {
	said := map[string]bool{}
	once := func(text string) {
		if !said[text] {
			said[text] = true
			fmt.Fprintln(a.errs, text)
		}
	}
	began, heard := time.Now(), time.Now()
	for {
		fresh, err := c.Refresh(ctx, r)
		_, gone := errors.AsType[*serviceerror.NotFound](err)
		switch {
		case ctx.Err() != nil:
			return nil, problem.New("no longer watching %s, which goes on (%w)", r.ID, ctx.Err()).Fix("follow it with status --wait, or end it with cancel")
		case gone || err != nil && time.Since(heard) > patience:
			return nil, problem.New("cannot follow %s: %w", r.ID, err).Fix("once Temporal is back: drover-cluster status --wait %s", r.ID)
		case err != nil:
			once("waiting for Temporal: " + line(err.Error()))
		default:
			if r, heard = fresh, time.Now(); !r.Open() {
				return r, nil
			}
			seen(r)
			if r.Admission == nil && time.Since(began) > explainAfter {
				once("waiting for a worker to take it and fetch its project; drover-cluster workers lists them")
			}
		}
		c.Await(ctx, r.Run, refreshEvery)
	}
}

// follow prints each change in a launch's slices and in what it waits for, and then its result.
func (a *app) follow(ctx context.Context, c *launch.Cluster, r *launch.Record) error {
	var shown []string
	said := map[string]bool{}
	reviewed := false
	review := func(r *launch.Record) {
		if !reviewed && reviewable(r) {
			reviewed = true
			a.showReview(ctx, c, r)
		}
	}
	r, err := a.watch(ctx, c, r, func(r *launch.Record) {
		for i, attempt := range r.Attempts {
			if i == len(shown) {
				shown = append(shown, "")
			}
			if text := attemptLine(r, attempt); text != shown[i] {
				shown[i] = text
				fmt.Fprintln(a.errs, text)
			}
		}
		review(r)
		for _, text := range waits(r) {
			if !said[text] {
				said[text] = true
				fmt.Fprintln(a.errs, lines(text))
			}
		}
	})
	if err != nil {
		return err
	}
	review(r)
	printLaunch(a.out, r)
	_, a.exitCode = r.Result()
	return nil
}
