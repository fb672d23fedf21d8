package playbook

import (
	"iter"
	"slices"
)

// Top returns all of a play's top-level tasks and handlers.
func (p *Play) Top() []*Task { return slices.Concat(p.PreTasks, p.Tasks, p.PostTasks, p.Handlers) }

// Walk yields tasks, and the blocks, tasks and apply keywords inside them. It
// yields a dependency that several roles share only once.
func Walk(tasks []*Task) iter.Seq[*Task] {
	return func(yield func(*Task) bool) {
		seen := map[*Task]bool{}
		for todo := slices.Clone(tasks); len(todo) > 0; todo = todo[1:] {
			t := todo[0]
			if t.Block != nil && t.Block.Role != nil {
				if seen[t] {
					continue
				}
				seen[t] = true
			}
			if !yield(t) {
				return
			}
			if t.Block != nil {
				todo = append(append(append(todo, t.Block.Body...), t.Block.Rescue...), t.Block.Always...)
			} else if t.Action != nil && t.Action.Apply != nil {
				todo = append(todo, t.Action.Apply)
			}
		}
	}
}
