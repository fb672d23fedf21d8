package client

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/store"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime"
)

// An Entry is one thing that a slice's run has printed, such as a task's result on a host.
type Entry struct {
	Slice   int
	Attempt int // its index in the launch's Attempts
	Time    time.Time
	Play    string
	Task    string // "" if it is about no task
	Host    string // likewise
	// Status is how a task ended: "ok", "changed", "skipped", "failed", "unreachable", or
	// "ignored" or "rescued" for such a failure. It is "" in any other entry, such as a loop's item.
	Status string
	// Text is as a local run would print it, without colour or a task's banner. Secrets are masked.
	Text string
}

// Logs yields a launch's entries from the first. With follow, it goes on until the launch has
// closed. An error ends it, and may be a [Refusal].
func (c *Client) Logs(ctx context.Context, r *launch.Record, follow bool) iter.Seq2[Entry, error] {
	type run struct {
		texts *runtime.Texts
		play  string
	}
	return func(yield func(Entry, error) bool) {
		runs := map[int]*run{}
		for l, err := range c.Records(ctx, r, follow) {
			if err != nil {
				yield(Entry{}, err)
				return
			}
			of := runs[l.Attempt]
			if of == nil {
				of = &run{texts: runtime.NewTexts(0)}
				runs[l.Attempt] = of
			}
			if start, ok := l.Event.(runtime.PlayStart); ok {
				of.play = start.Name
			}
			result, _ := l.Result()
			e := Entry{Slice: l.Slice, Attempt: l.Attempt, Time: l.Time, Play: of.play, Host: result.Host, Status: statusOf(l.Event), Text: of.texts.Of(l.Record)}
			if task := l.Task(); task != nil {
				e.Task = task.Name
			}
			if (e.Text != "" || e.Status != "") && !yield(e, nil) {
				return
			}
		}
	}
}

func statusOf(e runtime.Event) string {
	switch done, ok := e.(runtime.TaskDone); {
	case !ok:
		return ""
	case done.Ignored:
		return "ignored"
	case done.Rescued:
		return "rescued"
	default:
		return done.Status.String()
	}
}

// Report writes the HTML report of all a launch's slices. It writes nothing unless it
// could read them.
func (c *Client) Report(ctx context.Context, r *launch.Record, w io.Writer) error {
	r, shelf, err := c.openLogs(ctx, r.Run)
	if err != nil {
		return explain("the log of "+r.ID, err)
	}
	shown, earlier := lastRuns(r)
	if len(shown) == 0 {
		return problem.New("no slice of %s has run", r.ID).Fix("drover-cluster status %s says why", r.ID)
	}
	page := runtime.NewPage(r.ID, r.Started)
	word, _ := r.Result()
	o, _ := r.Signed.Read() // it was admitted
	page.Fact("state", word)
	page.Fact("started", r.Started.Local().Format(time.DateTime)+" by "+r.Admission.User)
	if o.Launch != nil {
		page.Fact("job", o.Launch.Job)
	}
	if r.Attempts[shown[0]].Plan {
		page.Fact("mode", "plan, so its changes were only predicted")
	} else if o.Launch != nil && o.Launch.Check {
		page.Fact("mode", "check, so its changes were only predicted")
	}
	page.Fact("revision", r.Pin().Revision)
	page.Fact("hosts", fmt.Sprintf("%d of the inventory %s", len(r.Hosts), r.Pin().Inventory))
	page.Fact("slices", fmt.Sprintf("%d of %d have run", len(shown), r.Pin().Slices))
	if earlier > 0 {
		page.Fact("warning", fmt.Sprintf("only each slice's last run is shown; drover-cluster logs %s has the earlier ones", r.ID))
	}
	for _, i := range shown {
		err := readLog(ctx, shelf, r, i, func(l Logged) bool {
			page.Add(l.Slice, l.Record)
			return true
		})
		if err != nil {
			return explain("the log of "+r.ID, err)
		}
	}
	return page.Write(w)
}

// lastRuns returns the index of each slice's last attempt that began, and counts the others.
// Once any slice has applied its plan, no plan is among them, since it would pass for a change.
func lastRuns(r *launch.Record) (last []int, earlier int) {
	bySlice, begun, planning := map[int]int{}, 0, true
	for i, a := range r.Attempts {
		if a.Fate == launch.Unbegun || a.Fate == "" && a.Log == "" {
			continue
		}
		if planning && !a.Plan {
			planning = false
			clear(bySlice)
		}
		bySlice[a.Slice], begun = i, begun+1
	}
	return slices.Sorted(maps.Values(bySlice)), begun - len(bySlice)
}

// Review returns the plans of a launch's slices as one, or nil if it has made none.
func (c *Client) Review(ctx context.Context, r *launch.Record) (*runtime.Review, error) {
	digests := map[int]string{}
	for _, a := range r.Attempts {
		if planned := r.PlanOf(a.Slice); planned != nil {
			digests[a.Slice] = planned.Digest
		}
	}
	if len(digests) == 0 {
		return nil, nil
	}
	shelf, err := c.shelf(ctx, r.Run)
	if err != nil {
		return nil, err
	}
	var reviews []*runtime.Review
	for _, slice := range slices.Sorted(maps.Keys(digests)) {
		var plan *runtime.Plan
		file, err := shelf.ReadAll(ctx, store.Plan(slice), digests[slice])
		if err == nil {
			plan, err = runtime.ReadPlan(bytes.NewReader(file))
		}
		if err != nil {
			return nil, explain(fmt.Sprintf("the plan of slice %d of %s", slice, r.ID), err)
		}
		reviews = append(reviews, plan.Review())
	}
	return runtime.MergeReviews(reviews...), nil
}
