package output

import (
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/trait"
)

// Results gives results the form that they have in Ansible's callbacks. It keeps the
// items of each host's loop until that ends. The zero Results is ready.
type Results struct{ items map[string][]any }

// Of returns a result that is neither an item's nor a task's last.
func (*Results) Of(r event.Result) value.Dict { return marked(r).Delete("failed", "skipped") }

// Item returns the result of one item.
func (s *Results) Item(e event.ItemDone) value.Dict {
	if s.items == nil {
		s.items = map[string][]any{}
	}
	values := marked(e.Result).Set("_ansible_item_label", e.Label)
	s.items[e.Host] = append(s.items[e.Host], values)
	return values.Delete("failed", "skipped")
}

// Task returns the result of a task, with those of its items.
func (s *Results) Task(e event.TaskDone) value.Dict {
	values, items := s.Of(e.Result), s.items[e.Host]
	delete(s.items, e.Host)
	if e.Looped {
		values = values.Delete("_ansible_verbose_always").Set("results", append([]any{}, items...))
	}
	return values
}

func marked(r event.Result) value.Dict {
	values := r.Values.Set("_ansible_no_log", r.NoLog)
	if r.Show {
		values = values.Set("_ansible_verbose_always", true)
	}
	if r.Task.Traits.Has(trait.RunsFactModules) {
		values = values.Set("_ansible_verbose_override", true)
	}
	if r.Diff != nil {
		values = values.Set("diff", r.Diff)
	}
	return values
}

// Silent reports whether Ansible has no result for e: it is that of a meta task that ran.
func Silent(e event.TaskDone) bool { return e.Status == event.OK && e.Task.Traits.Has(trait.Steers) }

// Summaries returns each host's counts, by the names that Ansible's callbacks know.
func Summaries(hosts []event.Tally) value.Dict {
	b := value.NewBuilder(len(hosts))
	for _, t := range hosts {
		b.Set(t.Host, value.DictOf("ok", t.OK, "changed", t.Changed, "unreachable", t.Unreachable, "failures", t.Failed,
			"skipped", t.Skipped, "rescued", t.Rescued, "ignored", t.Ignored))
	}
	return b.Dict()
}

// Encodable returns v with text in place of whatever JSON cannot hold.
func Encodable(v any) any {
	if err := value.Walkable(v); err != nil {
		return value.DictOf("msg", "left out: "+err.Error())
	}
	return encodable(v)
}
