package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"filippo.io/age"
	sdk "go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/store"
)

// ErrNoWorker is the error of a question that no worker has answered in time.
var ErrNoWorker = errors.New("no worker has answered")

const (
	// askTimeout leaves time for a second worker, if the first dies with the question.
	askTimeout     = 15 * time.Second
	askTaskTimeout = 5 * time.Second
	// After askGrace, an ask ends if every worker is gone.
	askGrace = 3 * time.Second
)

// ask has a worker answer, and decodes its JSON into reply. Its error may be a [Refusal].
func (c *Client) ask(ctx context.Context, a order.Ask, reply any) error {
	once, err := age.GenerateHybridIdentity()
	if err != nil {
		return err
	}
	a.Recipient = once.Recipient().String()
	signed, err := c.sign(order.Order{Ask: &a})
	if err != nil {
		return err
	}
	sealed, err := c.await(ctx, signed)
	if err != nil {
		return err
	}
	var said launch.AskReply
	text, err := store.Unseal(sealed, once)
	if err == nil {
		err = json.Unmarshal(text, &said)
	}
	switch {
	case err != nil:
		return fmt.Errorf("the worker's reply cannot be read: %w", err)
	case said.Refusal != "":
		return Refusal(said.Refusal)
	case said.Error != "":
		return errors.New(said.Error)
	}
	return json.Unmarshal(said.Value, reply)
}

// await hands an ask to the workers, and returns their sealed reply.
func (c *Client) await(ctx context.Context, signed order.Signed) (sealed []byte, err error) {
	run, err := c.Cluster.Temporal.ExecuteWorkflow(ctx, sdk.StartWorkflowOptions{
		ID: "ask." + signed.ID(), TaskQueue: c.Cluster.Queue, WorkflowExecutionTimeout: askTimeout, WorkflowTaskTimeout: askTaskTimeout,
	}, launch.AskWorkflow, signed)
	if err != nil {
		return nil, fmt.Errorf("cannot ask the workers: %w", err)
	}
	// Temporal ends a long poll a second before its deadline, so this one has none.
	waiting, stop := context.WithCancelCause(context.WithoutCancel(ctx))
	defer stop(nil)
	defer context.AfterFunc(ctx, func() { stop(ctx.Err()) })()
	defer time.AfterFunc(2*askTimeout, func() { stop(errors.New("cannot learn the workers' reply from Temporal")) }).Stop()
	defer time.AfterFunc(askGrace, func() {
		workers, err := c.Cluster.Workers(waiting)
		if err == nil && !slices.ContainsFunc(workers, func(w launch.Worker) bool { return !w.Gone() }) {
			stop(ErrNoWorker)
		}
	}).Stop()

	switch err := run.Get(waiting, &sealed); {
	case err == nil:
		return sealed, nil
	case waiting.Err() != nil:
		return nil, context.Cause(waiting)
	case temporal.IsTimeoutError(err):
		return nil, ErrNoWorker
	default:
		return nil, fmt.Errorf("the workers cannot answer: %s", launch.Cause(err))
	}
}
