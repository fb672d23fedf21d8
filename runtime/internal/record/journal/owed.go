package journal

import (
	"slices"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/run/task"
)

// A task that changes something and does not finish notifies no handler, and its
// next try may find nothing left to do. This file has that try count as the change.

// owesChange reports whether a's result counts as a change whatever it says. Old is
// the action that a repeats, if any.
func (e *entry) owesChange(a task.Act, old *act) bool {
	if old != nil && (old.state == lost || old.state == answered) && value.Truthy(old.values.At("changed")) {
		return true
	}
	return a.Notifies && (e.owed || e.earlier != nil && e.earlier.owed[a.Item])
}

func (a *act) mayHaveChanged() bool {
	fault := faultOf(a.err)
	return !a.ended || fault == faultSevered || fault == faultTimeout || value.Truthy(a.values.At("changed"))
}

// way names the course of k's host through k's play.
func (k key) way() key { return key{play: k.play, host: k.host} }

// resembles reports whether p may be the task with that name and place, edited or not.
func (p *past) resembles(name, place string) bool {
	return p.task.Name == name || p.task.Place == place
}

func (h *history) noteBegun(p *past) {
	if way := p.key.way(); !p.finished() && !slices.Contains(h.begun[way], p) {
		h.begun[way] = append(h.begun[way], p)
	}
}

// settle forgets the unfinished tries of a task that has finished.
func (h *history) settle(p *past) {
	way := p.key.way()
	h.begun[way] = slices.DeleteFunc(h.begun[way], func(try *past) bool { return try.resembles(p.task.Name, p.task.Place) })
}

// takeUp gives e the items that unfinished tries of its task did before an edit, and has
// it owe what they changed.
func (t *track) takeUp(e *entry) {
	if e.past.finished() {
		return
	}
	for _, try := range t.w.past.begun[e.key.way()] {
		if slices.Contains(t.taken, try) || !try.resembles(e.site.Info.Name, e.site.Info.Pos.String()) {
			continue
		}
		if t.taken = append(t.taken, try); try == e.past {
			continue
		}
		e.owed = e.owed || slices.ContainsFunc(try.order, (*act).mayHaveChanged)
		e.checkSources(try)
		for _, a := range try.order {
			if a.item > 0 && a.address != 0 {
				e.offer(a)
			}
		}
	}
}
