package journal

import "slices"

// earlierActs indexes the actions that a task began in earlier segments.
type earlierActs struct {
	bySlot   map[actKey]*act   // by item and attempt
	byArgs   map[actKey][]*act // by attempt and arguments
	claimed  map[*act]bool
	recalled map[int]bool // by item: its last action was only replayed
	owed     map[int]bool // by item: an action that is not replayed may have changed something
}

func (e *entry) index() *earlierActs {
	if e.earlier == nil {
		e.earlier = &earlierActs{map[actKey]*act{}, map[actKey][]*act{}, map[*act]bool{}, map[int]bool{}, map[int]bool{}}
	}
	return e.earlier
}

// recall gives e what is known of its task.
func (e *entry) recall(p *past) {
	w := e.track.w
	e.past, e.replayed = p, p.finished() && (!p.lacking() || w.rehearsal && !p.blinds())
	if p == nil {
		return
	}
	e.checkSources(p)
	for _, a := range p.order {
		if a.state != answered && a.mayHaveChanged() {
			e.index().owed[a.item] = true
		}
		if p.acts[a.actKey] == a {
			e.index().bySlot[actKey{item: a.item, attempt: a.attempt}] = a
			e.offer(a)
		}
	}
}

// offer lets any item that has a's arguments take its result.
func (e *entry) offer(a *act) {
	if same := (actKey{attempt: a.attempt, args: a.args}); a.state == answered && a.args != 0 {
		e.index().byArgs[same] = append(e.index().byArgs[same], a)
	}
}

// checkSources has the items of an unfinished task run again if their files have
// changed. For a finished task, or the list of a loop that is under way, it is too late.
// It looks only once, since the resumed run may change those files itself.
func (e *entry) checkSources(p *past) {
	if p.checked {
		return
	}
	p.checked = true
	changed := e.track.w.changedSources(p)
	if changed == nil {
		return
	}
	underWay := changed[0] != "" && slices.ContainsFunc(p.order, func(a *act) bool { return a.item > 0 && a.state == answered })
	if p == e.past && (p.finished() || underWay) {
		e.mismatch = "used " + firstOf(changed) + ", which has changed since"
		return
	}
	var items []int
	for item := range changed {
		items = append(items, item)
	}
	p.retry(items)
}

// recalled reports whether an item's result came from the journal, so that it has
// been reported before.
func (e *entry) recalled(item int) bool {
	if e.earlier == nil {
		return false
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.earlier.recalled[item]
}

// claim returns the earlier action that k repeats, if there is one.
func (e *entry) claim(k actKey) *act {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.acts++
	old := e.match(k)
	if old != nil {
		e.earlier.claimed[old] = true
	}
	return old
}

// standsIn reports whether a is another host's run of a run-once task, so that this host
// would have given it other arguments and another address. A rehearsal leaves such a task
// to the host that finished it, and allows no other to stand in.
func (e *entry) standsIn(a *act) bool {
	return a.by != e.track.host && (!e.track.w.rehearsal || a.of.host == e.track.host)
}

func (e *entry) match(k actKey) *act {
	all := e.earlier
	if all == nil {
		return nil
	}
	if e.past != nil {
		if a := e.past.acts[k]; a != nil && !all.claimed[a] {
			return a
		}
	}
	// Version 1 kept nothing of arguments that were secret.
	if a := all.bySlot[actKey{item: k.item, attempt: k.attempt}]; a != nil && !all.claimed[a] && (a.args == 0 || e.standsIn(a)) {
		return a
	}
	// A loop's items may have moved.
	same := actKey{attempt: k.attempt, args: k.args}
	for len(all.byArgs[same]) > 0 {
		a := all.byArgs[same][0]
		if all.byArgs[same] = all.byArgs[same][1:]; !all.claimed[a] {
			return a
		}
	}
	return nil
}
