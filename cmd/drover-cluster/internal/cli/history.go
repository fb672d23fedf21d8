package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/client"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
)

func (a *app) history() *cobra.Command {
	var count uint
	var asJSON, onlyDrift bool
	cmd := &cobra.Command{
		Use:     "history",
		Short:   "Show who launched and approved what, with what result, and which hosts have drifted",
		Example: "  drover-cluster history -n 100 --json",
		Args:    cobra.NoArgs,
		RunE: a.connected(func(ctx context.Context, c *launch.Cluster, _ []string) error {
			drifts, err := client.Drifts(ctx, c)
			if onlyDrift {
				return errors.Join(err, a.listDrifts(drifts, asJSON))
			}
			runs, unlisted := c.Latest(ctx, int(cmp.Or(min(count, math.MaxInt), math.MaxInt)), false)
			err = errors.Join(err, unlisted)
			for _, run := range runs {
				switch r, unreadable := c.Read(ctx, run); {
				case unreadable != nil: // it must not hide the others
					err = errors.Join(err, unreadable)
				case asJSON:
					err = errors.Join(err, json.NewEncoder(a.out).Encode(entryOf(r, drifts)))
				default:
					printEntry(a.out, r)
				}
			}
			if !asJSON {
				printDrifts(a.out, drifts)
			}
			return err
		}),
	}
	cmd.Flags().UintVarP(&count, "count", "n", 20, "show this many launches; 0 is all")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON object for each, with every host")
	cmd.Flags().BoolVar(&onlyDrift, "drift", false, "list every host that has drifted, and no launches")
	return cmd
}

func printEntry(w io.Writer, r *launch.Record) {
	word, _ := r.Result()
	user := "-"
	if r.Admission != nil {
		user = who(&r.Admission.Verdict)
	}
	fmt.Fprintf(w, "%s  %s  %-9s  %s  %s\n", line(r.ID), stamp(r.Started), word, user, describe(asked(r)))
	if pin := r.Pin(); pin != nil {
		fmt.Fprintf(w, "  at %s\n  on %s: %s (%s)\n", line(pin.Revision), line(pin.Inventory), someOf(r.Hosts), census(r.Results()))
	}
	if planned := r.Planned(); planned != nil {
		fmt.Fprintf(w, "  planned %s\n", planned)
	}
	for _, cause := range causes(r) {
		cause, _, _ = strings.Cut(cause, "\n")
		fmt.Fprintf(w, "  %s\n", line(strings.TrimSpace(cause)))
	}
}

// someOf gives the first few of some names.
func someOf(names []string) string {
	const shown = 5
	text := strings.Join(names[:min(len(names), shown)], ", ")
	if more := len(names) - shown; more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return line(text)
}

func since(d client.Drift) string {
	if d.AtLeast {
		return "since " + stamp(d.Since) + " or before"
	}
	return "since " + stamp(d.Since)
}

// printDrifts prints a line for the hosts of each job that drifted at one time.
func printDrifts(w io.Writer, drifts []client.Drift) {
	var groups []string
	hosts := map[string][]string{}
	for _, d := range drifts {
		group := fmt.Sprintf("drifted from %s %s", line(d.Job), since(d))
		if hosts[group] == nil {
			groups = append(groups, group)
		}
		hosts[group] = append(hosts[group], d.Host)
	}
	if len(groups) > 0 {
		fmt.Fprintln(w)
	}
	slices.Sort(groups)
	for _, group := range groups {
		fmt.Fprintf(w, "%s: %s\n", group, someOf(hosts[group]))
	}
}

func (a *app) listDrifts(drifts []client.Drift, asJSON bool) (err error) {
	for _, d := range drifts {
		if asJSON {
			err = json.NewEncoder(a.out).Encode(driftEntryOf(d))
		} else {
			_, err = fmt.Fprintf(a.out, "%s  %s  %s  by the plan %s\n", line(d.Job), line(d.Host), since(d), line(d.Launch))
		}
		if err != nil {
			break
		}
	}
	return err
}

// An entry is a launch in history --json.
type entry struct {
	ID      string    `json:"id"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
	launch.Verdict
	Launch    *order.Launch   `json:"launch"`
	Revision  string          `json:"revision,omitempty"`
	Inventory string          `json:"inventory,omitempty"`
	Result    string          `json:"result"`
	ExitCode  int             `json:"exit_code"`
	WaitsFor  string          `json:"waits_for,omitempty"`
	Questions []questionEntry `json:"questions,omitempty"`
	Plan      *launch.Planned `json:"plan,omitempty"`
	Drift     []driftEntry    `json:"drift,omitempty"` // of the hosts whose latest plan this is
	Notes     []string        `json:"notes,omitempty"`
	Hosts     []launch.Host   `json:"hosts,omitempty"`
	order.Signed
}

type questionEntry struct {
	ID       string       `json:"id"`
	Of       string       `json:"of"`
	Slice    int          `json:"slice,omitempty"`
	Text     string       `json:"text"`
	Asked    time.Time    `json:"asked"`
	Deadline time.Time    `json:"deadline,omitzero"`
	State    string       `json:"state"`
	Replies  []replyEntry `json:"replies,omitempty"`
}

type replyEntry struct {
	Time    time.Time `json:"time"`
	Approve bool      `json:"approve"`
	Note    string    `json:"note,omitempty"`
	*launch.Verdict
	order.Signed
}

type driftEntry struct {
	Job     string    `json:"job"`
	Host    string    `json:"host"`
	Since   time.Time `json:"since"`
	AtLeast bool      `json:"at_least,omitempty"`
	Launch  string    `json:"launch"`
}

func driftEntryOf(d client.Drift) driftEntry {
	return driftEntry{d.Job, d.Host, d.Since, d.AtLeast, d.Launch}
}

func entryOf(r *launch.Record, drifts []client.Drift) entry {
	e := entry{
		ID: r.ID, Started: r.Started, Ended: r.Closed, Launch: asked(r), WaitsFor: r.WaitsFor(), Plan: r.Planned(),
		Notes: notes(r), Hosts: r.Results(), Signed: r.Signed,
	}
	e.Result, e.ExitCode = r.Result()
	if r.Admission != nil {
		e.Verdict = r.Admission.Verdict
	}
	if pin := r.Pin(); pin != nil {
		e.Revision, e.Inventory = pin.Revision, pin.Inventory
	}
	for _, q := range r.Questions() {
		entry := questionEntry{q.ID, q.Of, q.Slice, q.Text, q.Asked, q.Deadline, stateOf(q), nil}
		for _, reply := range q.Replies {
			entry.Replies = append(entry.Replies, replyEntry{reply.Time, reply.Approve, reply.Note, reply.Verdict, reply.Signed})
		}
		e.Questions = append(e.Questions, entry)
	}
	for _, d := range drifts {
		if d.Launch == r.ID {
			e.Drift = append(e.Drift, driftEntryOf(d))
		}
	}
	return e
}

func stateOf(q *launch.Question) string {
	switch {
	case q.Open:
		return "open"
	case q.Expired:
		return "expired"
	case q.Answer() == nil:
		return "withdrawn"
	}
	return answerWord(q.Answer().Approve)
}
