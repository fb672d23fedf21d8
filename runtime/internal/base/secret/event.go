package secret

import (
	"slices"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/trait"
)

// Event returns e with every secret masked. A task's name is masked when its
// [event.Task] is made.
//
// Unless verbose is set, a quiet result loses the values that may grow with each
// turn of a loop, since searching those would make the loop quadratic.
func (s *Set) Event(e event.Event, verbose bool) event.Event {
	if s.Empty() {
		return e
	}
	switch e := e.(type) {
	case event.PlayStart:
		e.Name, e.Pattern = s.Text(e.Name), s.Text(e.Pattern)
		return e
	case event.Output:
		e.Text = s.Text(e.Text)
		return e
	case event.ItemDone:
		e.Result = s.result(e.Result, verbose)
		e.Label, _ = s.Value(e.Label)
		return e
	case event.TaskDone:
		if e.Looped && !verbose {
			e.Values = e.Values.Delete("results") // each was an event already
		}
		e.Result = s.result(e.Result, verbose)
		return e
	case event.Retry:
		e.Result = s.result(e.Result, verbose)
		return e
	case event.Included:
		e.Name = s.Text(e.Name)
		e.Label, _ = s.Value(e.Label)
		return e
	case event.Notified:
		e.Handler = s.Text(e.Handler)
		return e
	case event.Halted:
		e.Reason = s.Text(e.Reason)
		return e
	case event.Decision:
		e.Text = s.Text(e.Text)
		return e
	case event.Account:
		e.Marks = slices.Clone(e.Marks)
		for i := range e.Marks {
			e.Marks[i].As = s.Text(e.Marks[i].As)
		}
		return e
	case event.Message:
		e.Text = s.Text(e.Text)
		return e
	case event.Recap:
		e.Stats, _ = s.Result(e.Stats)
		return e
	}
	return e
}

func (s *Set) result(r event.Result, verbose bool) event.Result {
	if !verbose && !r.Show && r.Status < event.Failed {
		r.Values = r.Values.Delete("ansible_loop")
		if r.Task.Traits.Has(trait.SetsArguments) {
			r.Values = r.Values.Delete("ansible_facts")
		}
	}
	r.Values, _ = s.Result(r.Values)
	r.Diff, r.Delegate = s.Diff(r.Diff), s.Text(r.Delegate)
	return r
}

// Diff masks an action's diff: a dict, or a list of them.
func (s *Set) Diff(diff any) any {
	switch d := diff.(type) {
	case value.Dict:
		diff, _ = s.Result(d)
	case []any:
		masked := make([]any, len(d))
		for i, one := range d {
			masked[i] = s.Diff(one)
		}
		diff = masked
	default:
		diff, _ = s.Value(diff)
	}
	return diff
}
