package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/runtime"
)

// line escapes control characters, since a history holds anyone's text.
func line(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// lines keeps line breaks, but indents, so that no text passes for a line of ours.
func lines(text string) string {
	each := strings.Split(text, "\n")
	for i := range each {
		each[i] = line(strings.TrimPrefix(strings.TrimRightFunc(each[i], unicode.IsSpace), "  ")) // a caret keeps its column
	}
	return strings.Join(each, "\n  ")
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// describe gives a launch as a command line would.
func describe(l *order.Launch) string {
	if l == nil {
		return "(no launch)"
	}
	text := l.Job
	if l.Check {
		text += " --check"
	}
	if l.Plan {
		text += " --plan"
	}
	if l.Diff {
		text += " --diff"
	}
	if len(l.Tags) > 0 {
		text += " --tags " + strings.Join(l.Tags, ",")
	}
	if len(l.SkipTags) > 0 {
		text += " --skip-tags " + strings.Join(l.SkipTags, ",")
	}
	if l.Limit != "" {
		text += fmt.Sprintf(" --limit %q", l.Limit)
	}
	for _, name := range slices.Sorted(maps.Keys(l.Vars)) {
		text += fmt.Sprintf(" -e %s=%s", name, l.Vars[name])
	}
	for _, name := range slices.Sorted(maps.Keys(l.Secrets)) {
		text += " --secret " + name
	}
	if l.FailedIn != "" {
		text += ", on what failed in " + l.FailedIn
	}
	return line(text)
}

func asked(r *launch.Record) *order.Launch {
	o, _ := r.Signed.Read() // what cannot be read asks for nothing
	return o.Launch
}

func who(v *launch.Verdict) string { return line(cmp.Or(v.User, v.Key, "nobody known")) }

func refusalLine(what string, v *launch.Verdict, at time.Time) string {
	if v.Unjudged {
		return fmt.Sprintf("%s at %s does not count: %s", what, stamp(at), v.Refusal)
	}
	return fmt.Sprintf("refused %s by %s at %s: %s", what, who(v), stamp(at), v.Refusal)
}

func attemptLine(r *launch.Record, a *launch.Attempt) string {
	text := fmt.Sprintf("slice %d/%d", a.Slice, r.Pin().Slices)
	if a.Plan {
		text = "plan of " + text
	}
	if a.Worker != "" {
		text += " on " + line(a.Worker)
	}
	switch {
	case a.Fate == launch.Ended:
		return text + fmt.Sprintf(": ended with exit code %d", a.Report.ExitCode)
	case a.Fate == launch.Lost:
		return text + ": lost, so what it did is unknown"
	case a.Fate == launch.Unbegun:
		return text + ": never began"
	case a.Progress.Begun:
		return text + strings.TrimSuffix(fmt.Sprintf(": %d results, %d failed, at %s", a.Progress.Results, a.Progress.Failed, line(a.Progress.Task)), ", at ")
	}
	return text + ": waiting"
}

// printHeading prints who asked for what, and what was pinned.
func printHeading(w io.Writer, r *launch.Record) {
	fmt.Fprintf(w, "launch    %s at %s\njob       %s\n", line(r.ID), stamp(r.Started), describe(asked(r)))
	if r.Admission != nil {
		fmt.Fprintf(w, "user      %s\n", who(&r.Admission.Verdict))
	}
	if pin := r.Pin(); pin != nil {
		fmt.Fprintf(w, "revision  %s\nhosts     %d of the inventory %s: %s\n", line(pin.Revision), len(r.Hosts), line(pin.Inventory), someOf(r.Hosts))
		if planned := r.Planned(); planned != nil {
			fmt.Fprintf(w, "plan      %s\n", planned)
		}
		fmt.Fprintln(w)
	}
}

// printLaunch prints all that is known of a launch.
func printLaunch(w io.Writer, r *launch.Record) {
	printHeading(w, r)
	for _, attempt := range r.Attempts {
		fmt.Fprintln(w, attemptLine(r, attempt))
	}
	for _, note := range notes(r) {
		fmt.Fprintln(w, lines(note))
	}
	word, _ := r.Result()
	if hosts := r.Results(); hosts != nil && !r.Open() {
		printRecap(w, hosts)
		word += ": " + census(hosts)
	}
	if _, code := r.Result(); code != 0 && slices.ContainsFunc(r.Attempts, func(a *launch.Attempt) bool {
		return a.Log != "" && (a.Fate == launch.Lost || len(a.Report.Failures) > 0)
	}) {
		fmt.Fprintf(w, "\nto see each task's output: drover-cluster logs %s\n", line(r.ID))
	}
	fmt.Fprintf(w, "\n%s\n", word)
}

func answerWord(approve bool) string {
	if approve {
		return "approved"
	}
	return "rejected"
}

// questionLine names a question by as much of its ID as --question needs.
func questionLine(q *launch.Question) string {
	const idShown = 12
	text := "question " + q.ID[:idShown]
	if q.Slice > 0 {
		text += fmt.Sprintf(" of slice %d", q.Slice)
	}
	return text + ": " + line(q.Text)
}

// waits returns what a launch has asked, who answered, and what it waits for now.
func waits(r *launch.Record) (texts []string) {
	for _, q := range r.Questions() {
		texts = append(texts, questionLine(q))
		for _, reply := range q.Replies {
			switch {
			case reply.Verdict.Accepts():
				text := fmt.Sprintf("%s by %s at %s", answerWord(reply.Approve), who(reply.Verdict), stamp(reply.Time))
				texts = append(texts, strings.TrimSuffix(text+": "+line(reply.Note), ": "))
			case reply.Verdict != nil:
				texts = append(texts, refusalLine("an answer", reply.Verdict, reply.Time))
			}
		}
		until := ""
		if !q.Deadline.IsZero() {
			until = " until " + stamp(q.Deadline)
		}
		if q.Open {
			texts = append(texts, fmt.Sprintf("waiting for an answer%s: drover-cluster approve|reject %s --question %.12s", until, r.ID, q.ID))
		} else if q.Expired {
			texts = append(texts, "nobody answered by "+stamp(q.Deadline))
		}
	}
	if id := r.WaitsFor(); id != "" {
		texts = append(texts, fmt.Sprintf("waiting for the launch %s, which has the job's hosts", id))
	}
	return texts
}

// causes returns why a launch as a whole did not go its way, what it waited for, and who tried to cancel it.
func causes(r *launch.Record) (texts []string) {
	if a := r.Admission; a != nil && a.Refusal != "" {
		texts = append(texts, "refused: "+a.Refusal)
	} else if a != nil && a.Error != "" {
		texts = append(texts, "error: "+a.Error)
	}
	if r.Broken != "" {
		texts = append(texts, "error: "+r.Broken)
	}
	texts = append(texts, waits(r)...)
	for _, c := range r.Cancels {
		if c.Verdict.Accepts() {
			texts = append(texts, fmt.Sprintf("cancelled by %s at %s", who(c.Verdict), stamp(c.Time)))
		} else if c.Verdict != nil {
			texts = append(texts, refusalLine("a cancel", c.Verdict, c.Time))
		}
	}
	return texts
}

// notes adds what the slices report to the causes, each text once.
func notes(r *launch.Record) []string {
	texts := causes(r)
	add := func(kind string, each ...string) {
		for _, text := range each {
			if text != "" && !slices.Contains(texts, kind+text) {
				texts = append(texts, kind+text)
			}
		}
	}
	add("warning: ", r.Warnings()...)
	for _, attempt := range r.Attempts {
		add("warning: ", attempt.Report.Warnings...)
		for _, f := range attempt.Report.Failures {
			texts = append(texts, fmt.Sprintf("fatal: [%s] %s (%s): %s", f.Host, f.Task, f.Place, f.Message))
		}
		add("error: ", attempt.Report.Error)
	}
	return texts
}

// printRecap prints the lines of "drover run", and the state of a host that they
// would misrepresent.
func printRecap(w io.Writer, hosts []launch.Host) {
	fmt.Fprintf(w, "\nPLAY RECAP %s\n", strings.Repeat("*", 69))
	for _, h := range hosts {
		text := ""
		if h.Tally != (launch.Tally{Host: h.Host}) {
			for _, count := range runtime.Tally(h.Tally).Counts() {
				text += " " + count.String()
			}
		}
		if h.State == launch.Unknown || h.State == launch.Unfinished {
			text += " " + string(h.State)
		}
		if text != "" {
			fmt.Fprintf(w, "%-26s :%s\n", line(h.Host), text)
		}
	}
}

// census counts hosts by their states, as "47 ok, 2 failed".
func census(hosts []launch.Host) string {
	counts := map[launch.State]int{}
	for _, h := range hosts {
		counts[h.State]++
	}
	var parts []string
	for _, state := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[state], state))
	}
	return strings.Join(parts, ", ")
}
