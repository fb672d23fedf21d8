package ahead

import "slices"

const (
	// maxTrails bounds the bytes of all trails, and so of their file. Past it they stop growing.
	maxTrails = 16 << 20
	// maxTrailed is how many hosts leave a trail. The others follow one of those.
	maxTrailed = 1000
	// maxSteps is where one host's trail ends, so that a long run stops growing early.
	maxSteps = 8000
	// reach is how far from a host's place in a trail a question is sought.
	reach = 2000
)

// A trail is the questions that a host asked, in order. A nil entry is a break: a step
// that always disturbs, or a look that cannot be read ahead.
//
// A change that followed a look is no break, since the next run seldom makes it again.
type trail []*entry

// An entry is a question that is in some trail.
type entry struct {
	question
	asker  string // the first host
	common bool   // another has asked it too, so it tells nothing of that one
}

// trails are those of the last run and of this one.
type trails struct {
	entries map[question]*entry
	size    int
	last    map[string]trail // by host
	model   trail            // the longest, for a host that has none of its own
	trailed int
}

// enter returns a question's entry, or nil if there is no room for it.
func (t *trails) enter(q question, asker string) *entry {
	const step, overhead = 8, 128
	e := t.entries[q]
	switch {
	case t.size >= maxTrails:
		return nil
	case e == nil:
		e = &entry{question: q, asker: asker}
		t.entries[q], t.size = e, t.size+len(q.looks)+overhead
	case e.asker != asker:
		e.common = true
	}
	t.size += step
	return e
}

// extend adds to the trail that a host leaves in this run.
func (t *trails) extend(h *host, e *entry) {
	if len(h.left) == maxSteps || e == nil && (len(h.left) == 0 || h.left[len(h.left)-1] == nil) {
		return
	}
	if h.left = append(h.left, e); len(h.left) > len(t.model) {
		t.model = h.left
	}
}

// note adds a question to a host's trail, if it leaves one.
func (t *trails) note(h *host, q question) {
	if len(h.left) == 0 {
		if t.trailed == maxTrailed {
			return
		}
		t.trailed++
	}
	if len(h.left) < maxSteps {
		t.extend(h, t.enter(q, h.name))
	}
}

// followed returns the trail that a host follows, and whether it is that host's own.
func (t *trails) followed(h *host) (_ trail, own bool) {
	if last := t.last[h.name]; last != nil {
		return last, true
	}
	return t.model, false
}

// find returns the place after q in a host's trail: the next from where the host is, or
// else the nearest before that.
func (t *trails) find(h *host, q question) (after int, found bool) {
	e := t.entries[q]
	if e == nil {
		return 0, false
	}
	steps, _ := t.followed(h)
	at := min(h.place, len(steps))
	if i := slices.Index(steps[at:min(at+reach, len(steps))], e); i >= 0 {
		return at + i + 1, true
	}
	for i := at - 1; i >= max(0, at-reach); i-- {
		if steps[i] == e {
			return i + 1, true
		}
	}
	return 0, false
}

// following returns up to limit questions that came after q, as far as the next break.
// It reports whether the trail knows what follows q, even if that is nothing. An action's
// further question that is new does not take the host off its own trail.
func (t *trails) following(h *host, q question, further bool, limit int) (next []question, known bool) {
	steps, own := t.followed(h)
	after, found := t.find(h, q)
	switch {
	case found:
	case further && own:
		after = min(h.place, len(steps))
	default:
		return nil, false
	}
	for _, e := range steps[after:min(after+reach, len(steps))] {
		switch {
		case e == nil || len(next) == limit:
			return next, true
		case !own && !e.common:
			return nil, false
		case e.label == q.label:
			next = append(next, e.question)
		}
	}
	return next, own || len(next) > 0
}
