package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"filippo.io/age"
	"go.temporal.io/sdk/temporal"
	sdk "go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/config"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/store"
	"github.com/drover-run/drover/internal/problem"
)

// maxReply keeps a reply within Temporal's 2 MB for a payload, and 4 MB for a message
// that holds it twice.
const maxReply = 1 << 20

func (w *worker) registerAsks(control sdk.Worker) {
	control.RegisterWorkflowWithOptions(w.askWorkflow, workflow.RegisterOptions{Name: launch.AskWorkflow})
	store.Register(control, w.cluster)
}

// askWorkflow uses a local activity, which does not queue behind slow admissions.
func (w *worker) askWorkflow(ctx workflow.Context, signed order.Signed) (sealed []byte, err error) {
	ctx = workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{
		StartToCloseTimeout: 10 * time.Second, RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 1},
	})
	err = workflow.ExecuteLocalActivity(ctx, w.replyToAsk, signed).Get(ctx, &sealed)
	return sealed, err
}

// replyToAsk seals even a refusal. Whoever replays an ask gets a reply that they cannot open.
func (w *worker) replyToAsk(ctx context.Context, signed order.Signed) ([]byte, error) {
	o, err := signed.Read()
	if err != nil {
		return nil, err
	}
	if o.Ask == nil {
		return nil, errors.New("the order is not an ask")
	}
	recipient, err := age.ParseHybridRecipient(o.Ask.Recipient)
	if err != nil {
		return nil, errors.New("the ask names no age key to seal the reply to")
	}

	var v launch.Verdict
	var reply launch.AskReply
	value, err := w.lookUp(ctx, signed, &v)
	if err == nil {
		reply.Value, err = json.Marshal(value)
	}
	switch {
	case v.Refusal != "":
		reply = launch.AskReply{Refusal: v.Refusal}
	case err != nil:
		reply = launch.AskReply{Error: err.Error()}
	case len(reply.Value) > maxReply:
		reply = launch.AskReply{Error: problem.New("the reply is larger than %d MB", maxReply>>20).Fix("give the user's roles fewer jobs").Error()}
	}
	if o.Ask.Launch != "" || v.Refusal != "" {
		w.log.Info("ask", "launch", o.Ask.Launch, "user", v.User, "key", v.Key, "refusal", v.Refusal, "error", reply.Error)
	}
	text, err := json.Marshal(reply)
	if err != nil {
		return nil, err
	}
	return store.Seal(text, recipient)
}

// lookUp returns what an ask is for, unless it notes a refusal in the verdict.
func (w *worker) lookUp(ctx context.Context, signed order.Signed, v *launch.Verdict) (any, error) {
	file, err := config.Load(w.Config)
	if err != nil {
		return nil, w.unreadable(err)
	}
	switch o, err := w.identify(file, signed, v); {
	case err != nil:
		v.Refusal = err.Error()
	case time.Since(o.Time).Abs() > order.Lifetime:
		v.Refusal = problem.New("the order has expired: it was not sent within %v of being signed", order.Lifetime).Fix("check your clock, and try again").Error()
	case o.Ask.Jobs == (o.Ask.Launch != ""):
		v.Refusal = "the order does not ask for exactly one thing"
	case o.Ask.Jobs:
		return file.Catalog(v.User), nil
	default:
		return w.keyToRead(ctx, file, o.Ask.Launch, v)
	}
	return nil, nil
}

func (w *worker) keyToRead(ctx context.Context, file *config.File, id string, v *launch.Verdict) (store.LaunchKey, error) {
	run, err := w.cluster.Find(ctx, id)
	if err != nil {
		return nil, err
	}
	record, err := w.cluster.Read(ctx, run)
	if err != nil {
		return nil, err
	}
	o, err := record.Signed.Read() // the key depends on what it claims, so a lie gains nothing
	if err != nil || o.Launch == nil || record.Pin() == nil {
		return nil, fmt.Errorf("%s was never admitted", id)
	}
	job, inventory := o.Launch.Job, record.Pin().Inventory
	if !file.MayRead(v.User, job, inventory) {
		v.Refusal = problem.New("%s has no role for the job %s on the inventory %s", v.User, job, inventory).Fix("have one added to the workers' file").Error()
		return nil, nil
	}
	return launchKey(file, id, job, inventory)
}
