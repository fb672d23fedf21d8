package web

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
)

// A summary is a launch's line in the history.
type summary struct {
	ID, Job, Mode, Limit string
	User, Result         string
	Started              time.Time
	Took                 time.Duration
	Open                 bool
	Census               census
	Unreadable           string // why nothing else is known
}

// A snapshot is a launch at one moment. It never changes, so requests may share it.
type snapshot struct {
	summary
	Facts              []fact
	Variables          []fact
	Notes              []note
	Failures           []launch.Failure
	Questions, Earlier []*launch.Question
	WaitsFor           string
	Hosts              []host
	Attempts           []attempt

	Admitted, Pinned, Cancelled bool
	// Plans tells the plans that its slices have made from any others. It is "" if there are none.
	Plans     string
	Unplanned int // slices

	run      launch.Run
	notifies bool
}

type fact struct{ Name, Value string }

// A note is something to know of a launch as a whole. Its Kind is "error", "warning" or "info".
type note struct{ Kind, Text string }

func snapshotOf(r *launch.Record, now time.Time) *snapshot {
	o, _ := r.Signed.Read() // what cannot be read asks for nothing
	asked := cmp.Or(o.Launch, &order.Launch{})
	s := &snapshot{
		summary: summary{
			ID: r.ID, Job: asked.Job, Mode: modeOf(asked), Limit: asked.Limit,
			Started: r.Started, Took: max(0, cmp.Or(r.Closed, now).Sub(r.Started).Round(time.Second)), Open: r.Open(),
		},
		run:   r.Run,
		Notes: notesOf(r), WaitsFor: r.WaitsFor(), Hosts: hostsOf(r, asked), Attempts: attemptsOf(r),
		Admitted: r.Admission != nil && r.Admission.Refusal == "", Pinned: r.Pin() != nil, Cancelled: r.Cancelled(),
	}
	s.Facts, s.Variables, s.Census = factsOf(r, asked), variablesOf(asked, s.Admitted), censusOf(s.Hosts)
	if r.Admission != nil {
		s.User, s.notifies = who(&r.Admission.Verdict), r.Admission.Notify
	}
	s.Questions, s.Earlier = questionsOf(r)
	s.Result, _ = r.Result()
	if len(r.OpenQuestions()) > 0 {
		s.Result = "needs approval"
	}
	for _, a := range r.Attempts {
		s.Failures = append(s.Failures, a.Report.Failures...)
	}
	for slice := 1; s.Pinned && slice <= r.Pin().Slices; slice++ {
		if p := r.PlanOf(slice); p != nil {
			s.Plans += p.Digest + " "
		} else {
			s.Unplanned++
		}
	}
	return s
}

// Undone reports whether a relaunch of the failed hosts would have any.
func (s *snapshot) Undone() bool {
	return slices.ContainsFunc(s.Hosts, func(h host) bool { return h.State != launch.Succeeded && h.State != launch.Untouched })
}

func who(v *launch.Verdict) string { return cmp.Or(v.User, v.Key, "nobody known") }

func refusalOf(what string, v *launch.Verdict, at time.Time) string {
	if v.Unjudged {
		return fmt.Sprintf("The %s at %s does not count: %s", what, stamp(at), v.Refusal)
	}
	return fmt.Sprintf("The workers refused the %s by %s at %s: %s", what, who(v), stamp(at), v.Refusal)
}

func factsOf(r *launch.Record, asked *order.Launch) (facts []fact) {
	add := func(name, value string) {
		if value != "" {
			facts = append(facts, fact{name, value})
		}
	}
	if pin := r.Pin(); pin != nil {
		add("Playbook", pin.Playbook)
		add("Inventory", pin.Inventory)
		add("Revision", pin.Revision)
	}
	add("Schedule", asked.Schedule)
	add("Limit", asked.Limit)
	add("Only what failed in", asked.FailedIn)
	add("Tags", strings.Join(asked.Tags, ", "))
	add("Skipped tags", strings.Join(asked.SkipTags, ", "))
	if asked.Diff {
		add("Diffs", "shown in the logs")
	}
	if asked.Slices > 0 {
		add("Slices", strconv.Itoa(asked.Slices))
	}
	return facts
}

func variablesOf(asked *order.Launch, admitted bool) (facts []fact) {
	for _, name := range slices.Sorted(maps.Keys(asked.Vars)) {
		value := "(not shown)" // until a worker has found that it is no secret
		if admitted {
			value = string(asked.Vars[name])
		}
		facts = append(facts, fact{name, value})
	}
	for _, name := range slices.Sorted(maps.Keys(asked.Secrets)) {
		facts = append(facts, fact{name, "(secret)"})
	}
	return facts
}

// notesOf returns why a launch did not go its way, and who tried to cancel it. Each text comes once.
func notesOf(r *launch.Record) (notes []note) {
	seen := map[note]bool{}
	add := func(kind string, texts ...string) {
		for _, text := range texts {
			if n := (note{kind, text}); text != "" && !seen[n] {
				notes, seen[n] = append(notes, n), true
			}
		}
	}
	if a := r.Admission; a != nil && a.Refusal != "" {
		add("error", "The workers refused it: "+a.Refusal)
	} else if a != nil {
		add("error", a.Error)
	}
	add("error", r.Broken)
	for _, c := range r.Cancels {
		switch {
		case c.Verdict == nil:
			add("info", "A cancel waits for a worker to judge it.")
		case c.Verdict.Refusal == "":
			add("info", fmt.Sprintf("Cancelled by %s at %s.", who(c.Verdict), stamp(c.Time)))
		default:
			add("warning", refusalOf("cancel", c.Verdict, c.Time))
		}
	}
	for _, a := range r.Attempts {
		add("error", a.Report.Error)
	}
	add("warning", r.Warnings()...)
	for _, a := range r.Attempts {
		add("warning", a.Report.Warnings...)
	}
	return notes
}
