package launch

import (
	"context"
	"time"

	workflowpb "go.temporal.io/api/workflow/v1"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
)

// A Summary is what Temporal's list says of a launch, so that its history need not be read to see that it
// is of no interest. Whoever starts a workflow writes it, so only the record counts.
type Summary struct {
	Job     string `json:"job"` // "" if an earlier release launched it
	Plan    bool   `json:"plan,omitempty"`
	Changes bool   `json:"changes,omitempty"`
	Tagged  bool   `json:"tagged,omitempty"` // tags leave out some of its tasks
	Scope   string `json:"scope,omitempty"`  // a digest of what limits its hosts, if anything does
}

const summaryMemo = "summary"

// Summarize returns the summary of an order, which is zero unless that is to launch.
func Summarize(signed order.Signed) Summary {
	o, _ := signed.Read() // what cannot be read asks for nothing
	l := o.Launch
	if l == nil {
		return Summary{}
	}
	s := Summary{Job: l.Job, Plan: l.Plan, Changes: l.Changes(), Tagged: len(l.Tags)+len(l.SkipTags) > 0}
	if l.Limit != "" || l.FailedIn != "" {
		s.Scope = digest([]byte(l.FailedIn + " " + l.Limit))[:16]
	}
	return s
}

// Memo returns the memo with which an order's workflow is started.
func Memo(signed order.Signed) map[string]any { return map[string]any{summaryMemo: Summarize(signed)} }

// A Listed is a launch that has closed.
type Listed struct {
	Run
	Summary
	Started, Closed time.Time
}

// Summaries returns all launches that have closed, in no order, and reads no history.
func (c *Cluster) Summaries(ctx context.Context) (all []Listed, err error) {
	query := c.launches() + ` AND ExecutionStatus != "Running"`
	err = c.list(ctx, query, func(info *workflowpb.WorkflowExecutionInfo) bool {
		all = append(all, Listed{
			Run:     runIn(info),
			Summary: memoIn[Summary](info, summaryMemo), Started: info.GetStartTime().AsTime(), Closed: info.GetCloseTime().AsTime(),
		})
		return true
	})
	return all, err
}

// memoIn returns an entry of a workflow's memo. One that is missing, or is no T, is zero.
func memoIn[T any](info *workflowpb.WorkflowExecutionInfo, name string) (v T) {
	if payloads.FromPayload(info.GetMemo().GetFields()[name], &v) != nil {
		return *new(T)
	}
	return v
}
