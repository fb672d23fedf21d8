package worker

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	sdk "go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/config"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/internal/sshsig"
)

// maxLead is how far Temporal's clock may be ahead of the worker's, which then waits for the time to come.
const maxLead = 30 * time.Second

func (w *worker) registerSchedules(control sdk.Worker) {
	control.RegisterWorkflowWithOptions(launch.Ticker(w.consent), workflow.RegisterOptions{Name: launch.TickWorkflow})
}

// syncSchedules makes Temporal's schedules those of the file.
func (w *worker) syncSchedules(ctx context.Context, file *config.File) error {
	wanted := map[string]launch.Schedule{}
	for name, s := range file.Schedules {
		wanted[name] = launch.Schedule{
			Declared: launch.Declared{Job: s.Job, Cron: s.Cron, TimeZone: s.TimeZone, Plan: s.Plan, Check: s.Check},
			Times:    s.Calendar().Spec(time.Now()), Paused: s.Paused,
		}
	}
	return w.cluster.SetSchedules(ctx, wanted)
}

// consent signs a schedule's launch, if the worker's own file and clock agree with the tick that a
// workflow's ID claims. Only what another try may mend is an error.
func (w *worker) consent(ctx context.Context, id string) (launch.Consent, error) {
	refuse := func(why string) (launch.Consent, error) {
		w.log.Warn("schedule skipped", "tick", id, "cause", why)
		return launch.Consent{Refusal: why}, nil
	}
	tick, ok := w.cluster.TickOf(id)
	if !ok {
		return refuse("it was not started by a schedule of this cluster")
	}
	file, err := config.Load(w.Config)
	if err != nil {
		return launch.Consent{}, w.unreadable(err)
	}
	s, at := file.Schedules[tick.Schedule], tick.Due.Format(time.RFC3339)
	switch {
	case s == nil:
		return refuse("the workers' file has no such schedule")
	case s.Paused:
		return refuse("the workers' file has it paused")
	case !s.Calendar().Due(tick.Due):
		return refuse("it is not due at " + at)
	case time.Until(tick.Due) > maxLead:
		return refuse(fmt.Sprintf("%s has not come yet, by the clock of the worker %s", at, w.Name))
	case time.Since(tick.Due) > launch.MaxDelay:
		return refuse(fmt.Sprintf("no worker took it within %v of %s", launch.MaxDelay, at))
	}

	// A time's order is the same on every worker, so Temporal starts it once. This is for a file that has
	// changed in between, and for a time that the clocks show twice.
	times := []time.Time{tick.Due}
	if earlier, repeated := s.Calendar().Earlier(tick.Due); repeated {
		times = append(times, earlier)
	}
	for _, due := range times {
		if launched, err := w.cluster.LaunchOf(ctx, launch.Tick{Schedule: tick.Schedule, Due: due}); err != nil {
			return launch.Consent{}, err
		} else if launched != "" {
			return refuse(fmt.Sprintf("its launch for %s was %s", at, launched))
		}
	}
	signed, err := w.signTick(file, tick)
	if err := errors.Join(err, sleep(ctx, time.Until(tick.Due))); err != nil {
		return launch.Consent{}, err
	}
	w.log.Info("schedule due", "schedule", tick.Schedule, "at", at, "launch", signed.ID())
	return launch.Consent{Signed: signed}, nil
}

func (w *worker) signTick(file *config.File, tick launch.Tick) (order.Signed, error) {
	key, err := file.WorkersKey()
	if err != nil {
		return order.Signed{}, err
	}
	// Ed25519 and RSA sign a text alike each time. So all workers find this nonce, but nobody else can
	// foresee the launch's ID, and take it first.
	proof, err := sshsig.Sign(key.Signer, order.Purpose+"-nonce", []byte(w.cluster.TickID(tick)))
	if err != nil {
		return order.Signed{}, err
	}
	return order.Sign(order.Order{
		Cluster: w.cluster.Cluster, Time: tick.Due, Nonce: fmt.Sprintf("%.16x", sha256.Sum256([]byte(proof))),
		Launch: file.Schedules[tick.Schedule].Launch(),
	}, key.Signer)
}
