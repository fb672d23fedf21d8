package web

import (
	"context"
	"fmt"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
)

const attemptsShown = 100

// An attempt is one try at a slice, in words.
type attempt struct {
	Slice, Of, Hosts     int
	Worker, Word, Detail string
	Plan, Live           bool
}

func attemptsOf(r *launch.Record) (attempts []attempt) {
	for _, a := range r.Attempts {
		shown := attempt{Slice: a.Slice, Of: r.Pin().Slices, Hosts: len(r.HostsOf(a.Slice)), Worker: a.Worker, Plan: a.Plan, Live: a.Fate == ""}
		shown.Word, shown.Detail = progressOf(a)
		attempts = append(attempts, shown)
	}
	return attempts
}

// attemptOf returns the attempt that logged an entry. A feed may be ahead of a snapshot.
func (s *snapshot) attemptOf(e *entry) attempt {
	if e.Attempt >= len(s.Attempts) {
		return attempt{}
	}
	return s.Attempts[e.Attempt]
}

func progressOf(a *launch.Attempt) (word, detail string) {
	switch p := a.Progress; {
	case a.Fate == launch.Ended && a.Plan && (a.Report.ExitCode == 0 || a.Report.ExitCode == launch.ExitChanges):
		return "planned", ""
	case a.Fate == launch.Ended && a.Report.ExitCode == 0:
		return "succeeded", ""
	case a.Fate == launch.Ended && a.Report.ExitCode == launch.ExitInterrupted:
		return "cancelled", ""
	case a.Fate == launch.Ended:
		return "failed", fmt.Sprint("exit code ", a.Report.ExitCode)
	case a.Fate == launch.Lost:
		return "lost", "what it did is unknown"
	case a.Fate == launch.Unbegun:
		return "never began", ""
	case !p.Begun:
		return "waiting", "for a worker with room"
	case p.Prompt != nil:
		return "needs approval", p.Prompt.Text
	case p.Task == "":
		return "running", ""
	default:
		return "running", fmt.Sprintf("%s, %s failed, at %s", count(p.Results, "result"), number(p.Failed), p.Task)
	}
}

type slicesTab struct {
	Attempts  []attempt
	Window    window
	MoreNotes []note
}

func (*site) slices(_ context.Context, v view, l *snapshot) (any, bool, error) {
	t := slicesTab{MoreNotes: l.Notes[min(len(l.Notes), notesShown):]}
	t.Attempts, t.Window = windowOf(v, l.Attempts, attemptsShown, false)
	return t, false, nil
}
