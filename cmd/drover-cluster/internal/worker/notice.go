package worker

import (
	"context"
	"errors"
	"slices"

	"go.temporal.io/sdk/activity"
	sdk "go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/config"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/notice"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/internal/problem"
)

func (w *worker) registerNotices(control sdk.Worker) {
	control.RegisterWorkflowWithOptions(notice.Workflow, workflow.RegisterOptions{Name: launch.NoticeWorkflow})
}

func (w *worker) noticeWorker(o sdk.Options) sdk.Worker {
	// A post that is cut off would be repeated.
	o.DisableWorkflowWorker, o.WorkerStopTimeout = true, notice.Timeout
	notices := sdk.New(w.cluster.Temporal, notice.Queue(w.cluster.Queue), o)
	notices.RegisterActivityWithOptions(w.listNotices, activity.RegisterOptions{Name: notice.ListActivity})
	notices.RegisterActivityWithOptions(w.deliver, activity.RegisterOptions{Name: notice.DeliverActivity})
	return notices
}

// news is what the record and the workers' file say of an occasion.
type news struct {
	record   *launch.Record
	order    order.Order
	events   []notice.Event
	webhooks []*config.Notice
}

// newsOf does not judge the launch again: a team must hear of its failure even if its
// user has lost their role since.
func (w *worker) newsOf(ctx context.Context, o launch.Occasion) (n news, err error) {
	if err := w.startedBy(ctx, o.Launch); err != nil {
		return n, err
	}
	if o.Question == "" {
		w.cluster.Await(ctx, o.Launch, notice.Timeout)
	}
	if n.record, err = w.cluster.Read(ctx, o.Launch); err != nil {
		return n, err
	}
	if o.Question == "" && n.record.Open() {
		return n, errors.New("the launch has not ended")
	}
	n.order, err = n.record.Signed.Read()
	if a := n.record.Admission; err != nil || n.order.Launch == nil || a == nil || a.Refusal != "" {
		return n, notice.Final("the launch was not admitted")
	}
	file, err := config.Load(w.Config)
	if err != nil {
		return n, w.unreadable(err)
	}
	if job := file.Jobs[n.order.Launch.Job]; job != nil {
		n.webhooks = job.Notify
	}
	n.events = notice.Due(n.record, n.order.Launch, o.Question)
	return n, nil
}

// startedBy refuses an activity unless a launch of this cluster started its workflow.
// A launch starts one for each occasion, and no caller can give a workflow a parent.
func (w *worker) startedBy(ctx context.Context, run launch.Run) error {
	parent, err := w.parentOf(ctx, runOf(ctx))
	if err != nil {
		return err
	}
	if parent != run || parent.ID == "" {
		return errUnasked
	}
	_, err = w.parentOf(ctx, run)
	return err
}

var errUnasked = notice.Final("the launch did not ask for it")

// parentOf refuses a workflow of another queue, and one that a reset has made.
func (w *worker) parentOf(ctx context.Context, run launch.Run) (launch.Run, error) {
	about, err := w.cluster.Temporal.DescribeWorkflow(ctx, run.ID, run.RunID)
	if err != nil {
		return launch.Run{}, err
	}
	info := about.RawResponse.GetWorkflowExecutionInfo()
	if info.GetTaskQueue() != w.cluster.Queue || info.GetFirstRunId() != run.RunID {
		return launch.Run{}, errUnasked
	}
	return launch.Run{ID: info.GetParentExecution().GetWorkflowId(), RunID: info.GetParentExecution().GetRunId()}, nil
}

func (w *worker) listNotices(ctx context.Context, o launch.Occasion) (deliveries []notice.Delivery, _ error) {
	n, err := w.newsOf(ctx, o)
	if err != nil && notice.GivenUp(ctx, err) {
		w.log.Error("no notice is sent", "launch", o.Launch.ID, "error", notice.Reason(err))
	}
	for _, event := range n.events {
		for _, hook := range n.webhooks {
			if slices.Contains(hook.On, event) {
				deliveries = append(deliveries, notice.Delivery{Occasion: o, Event: event, Webhook: hook.Name})
			}
		}
	}
	return deliveries, err
}

// deliver makes one attempt. It reads the file anew, so a webhook can be mended meanwhile.
func (w *worker) deliver(ctx context.Context, d notice.Delivery) error {
	log := w.log.With("launch", d.Launch.ID, "event", d.Event, "webhook", d.Webhook)
	n, err := w.newsOf(ctx, d.Occasion)
	i := slices.IndexFunc(n.webhooks, func(hook *config.Notice) bool { return hook.Name == d.Webhook && slices.Contains(hook.On, d.Event) })
	switch {
	case err != nil:
	case !slices.Contains(n.events, d.Event):
		log.Info("notice dropped, since its question no longer waits")
		return nil
	case i < 0: // another worker's file may have it
		err = problem.New("the file of the worker %s no longer has it", w.Name)
	default:
		err = w.post(ctx, n.webhooks[i], notice.Compose(n.record, n.order, d))
	}
	result := delivered
	switch {
	case err == nil:
		log.Info("notice delivered")
	case notice.GivenUp(ctx, err):
		result = undelivered
		log.Error("notice undelivered", "error", notice.Reason(err))
	default:
		result = retried
		log.Warn("notice to be tried again", "error", notice.Reason(err))
	}
	if i >= 0 {
		w.metrics.notices.WithLabelValues(n.order.Launch.Job, d.Webhook, string(d.Event), result).Inc()
	} else {
		w.metrics.notices.WithLabelValues("", "", "", result).Inc()
	}
	return err
}

func (w *worker) post(ctx context.Context, to *config.Notice, m notice.Message) error {
	hook, err := to.Webhook()
	if err != nil {
		return problem.New("the worker %s cannot read its URL or its header; see its log", w.Name) // watchFile tells why
	}
	return hook.Post(ctx, m)
}
