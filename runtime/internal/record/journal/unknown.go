package journal

import (
	"cmp"
	"slices"
	"strings"
)

// An Unknown is a task that keeps a run from being resumed without the operator's consent.
type Unknown struct {
	Host, Name, Place string
	Why               string // follows the task's name in a sentence
}

// A doubt is an [Unknown], with its place in the run.
type doubt struct {
	*past
	host, why string
}

// doubt notes that the machine on which p ran could not be asked who it is.
func (h *history) doubt(host string, p *past, err error) {
	cause, _, _ := strings.Cut(err.Error(), "\n")
	h.mu.Lock()
	defer h.mu.Unlock()
	h.doubts = append(h.doubts, doubt{p, host, "ran on a machine that cannot be recognised now (" + cause + ")"})
}

// Unknowns lists, by play, place and host, the tasks that going on would run again, and
// those whose effect may be gone. Call it after the rehearsal. If the run has a Gap, any
// task that it has not finished may have run too.
func (r *Resumption) Unknowns() []Unknown {
	list := slices.Clone(r.past.doubts)
	for _, p := range r.past.tasks {
		switch {
		case p.has(sent):
			list = append(list, doubt{p, p.host, "was started, and its end was not recorded"})
		case p.lacking():
			list = append(list, doubt{p, p.host, "ran, and its result was not kept"})
		}
	}
	for _, p := range r.past.cleanups {
		list = append(list, doubt{p, p.host, "ran after the failure, and may have undone what finished tasks did"})
	}
	for _, play := range r.past.rollouts {
		list = append(list, play.doubts()...)
	}
	slices.SortFunc(list, func(a, b doubt) int {
		return cmp.Or(a.key.play-b.key.play, a.task.Task-b.task.Task, cmp.Compare(a.why, b.why), cmp.Compare(a.host, b.host))
	})
	unknowns := make([]Unknown, len(list))
	for i, d := range list {
		unknowns[i] = Unknown{d.host, d.task.Name, d.task.Place, d.why}
	}
	return slices.Compact(unknowns)
}
