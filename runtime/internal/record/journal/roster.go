package journal

import (
	"context"
	"maps"
	"slices"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/run/task"
)

// ChooseHosts records a play's hosts, and in a resumed run compares them with those it had.
func (r *recorded) ChooseHosts(ctx context.Context, play *playbook.Play, hosts []string) error {
	if err := r.World.ChooseHosts(ctx, play, hosts); err != nil {
		return err
	}
	first, err := outside.Input(ctx, "play's hosts", nil, func() (any, error) { return value.Strings(hosts), nil })
	if err != nil || r.w.past == nil {
		return err
	}
	r.w.ranks = make(map[string]int, len(hosts))
	for rank, host := range hosts {
		r.w.ranks[host] = rank
	}
	then, _ := first.([]any)
	return r.w.compareHosts(play.Pos, then, hosts)
}

// compareHosts lets a play gain hosts, or lose some. It refuses one that has done both,
// since the new host may repeat what was meant for one host only, or be the old one by
// another name. It also refuses one that has lost them all, and would succeed at nothing.
func (w *Writer) compareHosts(pos problem.Pos, then []any, now []string) error {
	known := map[string]bool{}
	var gone *past // the first finished task of a host that has left
	for _, p := range w.past.tasks {
		if p.key.play != w.play || p.task == nil {
			continue
		}
		known[p.host] = true
		if _, stays := w.ranks[p.host]; !stays && p.finished() && !p.task.Once && (gone == nil || p.end < gone.end) {
			gone = p
		}
	}
	if len(now) == 0 && len(known) > 0 {
		return w.past.refuse(problem.At(pos, "cannot resume: the play had begun on %s, and has no hosts now", slices.Min(slices.Collect(maps.Keys(known)))).
			Fix("give the inventory that the run had, or %s", anew))
	}
	for _, host := range then {
		known[value.Str(host)] = true
	}
	if i := slices.IndexFunc(now, func(host string) bool { return !known[host] }); i >= 0 && gone != nil {
		return w.past.refuse(problem.At(pos, "cannot resume: %s had finished %q (%s), and the play now has %s in its place",
			gone.host, gone.task.Name, gone.task.Place, now[i]).
			Fix("put the playbook and the inventory back as they were, or %s. If nothing was edited, the play's hosts depend on those that had failed", anew))
	}
	return nil
}

// A grouping is one group that a task puts hosts in. Its key has no host.
type grouping struct {
	key
	group string
}

// Latecomers returns, in a rehearsal, the play's hosts that failed before this task or at
// it. Their groups cannot be known yet, so each is taken to join every group that the task
// makes. A finished task that depends on their absence from one is then found to differ.
func (e *entry) Latecomers(group string) (late []task.Latecomer) {
	w, k := e.track.w, e.key
	if !w.rehearsal || e.site.Once {
		return e.Entry.Latecomers(group)
	}
	k.host = ""
	if _, named := w.grouped.LoadOrStore(grouping{k, group}, true); named {
		return nil
	}
	for fallen := range w.past.fell {
		k.host = fallen.host
		_, absent := w.absent.Load(k.host)
		same := w.past.find(k)
		if rank, ok := w.ranks[k.host]; ok && (absent || same != nil && !same.finished()) {
			late = append(late, task.Latecomer{Host: k.host, Rank: rank})
		}
	}
	return late
}
