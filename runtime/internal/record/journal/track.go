package journal

import (
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/run/engine"
	"github.com/drover-run/drover/runtime/internal/run/task"
)

// A track is one host's way through a run: an [engine.Track].
type track struct {
	inner engine.Track
	w     *Writer
	host  string
	play  int
	met   map[Digest]int // how often it has met each task in this play

	ahead   []*past // finished tasks that the host is still to be seen meeting, in order
	halted  bool    // the rehearsal is over for this host
	taken   []*past // unfinished tasks that it has taken up again
	gains   []gain  // that it has yet to get back
	current *entry
}

// track returns a host's, around its track in the inner world.
func (w *Writer) track(host string, inner engine.Track) *track {
	w.mu.Lock()
	defer w.mu.Unlock()
	t := w.tracks[host]
	if t == nil {
		t = &track{w: w, host: host, ahead: w.past.finishedOn(host), gains: w.past.gainsOf(host)}
		w.tracks[host] = t
	}
	if t.inner = inner; t.play != w.play {
		t.play, t.met = w.play, map[Digest]int{}
	}
	return t
}

// Replaying reports whether the host has yet to catch up with an earlier segment.
func (t *track) Replaying() bool { return len(t.ahead) > 0 }

// Replays reports whether Begin will give an entry that is only replayed.
func (t *track) Replays(s engine.Site) bool {
	if t.w.past == nil || s.AfterFailure {
		return false
	}
	k, _ := t.key(s)
	p := t.w.past.find(k)
	return p.finished() && !p.lacking()
}

// Retry forgets how the current task has failed. The next try's records replace this one's.
func (t *track) Retry(acts int) {
	t.inner.Retry(acts)
	e := t.current
	again := map[int]bool{}
	for _, item := range e.failed {
		again[item] = true
	}
	maps.DeleteFunc(e.counts, func(k inputKey, _ int) bool { return again[k.item] })
	e.acts, e.failed, e.failures = e.acts-acts, nil, nil
}

// key returns that of the host's next meeting with a task, and the digest that counts them.
func (t *track) key(s engine.Site) (key, Digest) {
	digest := Digest(s.Digest)
	if s.Once {
		// Hosts share a run only inside the same item of an include.
		for _, layer := range s.Params {
			digest = digest.With(layer)
		}
	}
	if s.Once {
		return key{t.play, "", digest.number(uint64(t.w.batch)), t.met[digest]}, digest
	}
	return key{t.play, t.host, digest, t.met[digest]}, digest
}

// Performer returns the host that ran, in an earlier segment, the run-once task that this
// one has come to. It is "" if none did.
func (t *track) Performer(s engine.Site) string {
	if t.w.past == nil {
		return ""
	}
	k, _ := t.key(s)
	if p := t.w.past.find(k); p != nil {
		return p.host
	}
	return ""
}

// Follow notes a run-once task that another host has run.
func (t *track) Follow(s engine.Site) {
	t.inner.Follow(s)
	_, digest := t.key(s)
	t.met[digest]++
}

// Begin returns the entry for a task that the host is about to run.
func (t *track) Begin(s engine.Site) (task.Entry, error) {
	inner, err := t.inner.Begin(s)
	if err != nil {
		return nil, err
	}
	k, digest := t.key(s)
	t.met[digest]++
	e := &entry{Entry: inner, track: t, site: s, key: k}
	t.current = e
	if t.w.past == nil {
		return e, nil
	}
	if t.w.rehearsal && (t.halted || t.w.past.blind.Load()) {
		return e, engine.ErrHalt
	}
	if !s.AfterFailure { // such a task is never replayed, since it follows the next try too
		e.recall(t.w.past.find(e.key))
		t.takeUp(e)
	}
	return e, t.judge(e)
}

// judge compares the task that a host has come to with the one that it came to before.
//
// In a rehearsal, a host that had failed halts and stays in its play, as it will once it
// is resumed. So a finished task that depends on its absence is found to differ.
func (t *track) judge(e *entry) error {
	h, p, next := t.w.past, e.past, t.next()
	if p.finished() {
		return t.judgeFinished(e)
	}
	fell := h.fell[key{play: t.play, host: t.host}]
	once := h.onceAt[place{t.play, t.w.batch, hex.EncodeToString([]byte(e.site.Info.Step))}]
	switch {
	case e.site.AfterFailure:
	case next != nil && p != nil && p.fellAt > 0 && p.fellAt <= next.end:
		return h.refuse(problem.At(e.site.Info.Pos, "cannot resume: %s failed at %q, and went on to finish %q (%s) once its failure was cleared",
			t.host, p.task.Name, next.task.Name, next.task.Place).Fix(anew))
	case next != nil:
		return t.differs(e, next, "it does not come to now")
	case once.finished() && !once.verified && !fell:
		return t.differs(e, once, "it does not come to now")
	case e.mismatch != "":
		return t.differs(e, p, e.mismatch)
	}
	if t.halted = t.w.rehearsal; t.halted {
		if fell {
			t.w.absent.Store(t.host, true)
		}
		return engine.ErrHalt
	}
	return nil
}

func (t *track) judgeFinished(e *entry) error {
	h, p := t.w.past, e.past
	if next := t.next(); next == p {
		t.ahead = t.ahead[1:]
	} else if !e.site.Once {
		return t.differs(e, next, "is not where it was")
	}
	switch {
	case e.mismatch != "":
		return t.differs(e, p, e.mismatch)
	case p.huge || slices.ContainsFunc(p.order, func(a *act) bool { return a.state == lost && a.huge }):
		return h.refuse(problem.At(e.site.Info.Pos, "cannot resume: %q, which %s had finished, gave a value that the journal could not keep; the limit is %d MiB",
			p.task.Name, t.host, maxValue>>20).Fix(anew))
	case t.w.rehearsal && p.blinds():
		// Any host may build on what this task gave.
		h.blind.Store(true)
		return engine.ErrHalt
	}
	return nil
}

const anew = "start a new run"

func (t *track) next() *past {
	if len(t.ahead) == 0 {
		return nil
	}
	return t.ahead[0]
}

// differs refuses the run because of old, which the host had finished.
func (t *track) differs(e *entry, old *past, how string) error {
	h, now := t.w.past, e.site.Info
	var p *problem.Problem
	switch {
	case t.w.rehearsal && h.blind.Load():
		return engine.ErrHalt // it may differ only for lack of a result
	case old == nil || old == e.past:
		p = problem.At(now.Pos, "cannot resume: %q, which %s had finished, %s", e.past.task.Name, t.host, how)
	default:
		p = problem.At(now.Pos, "cannot resume: %s had finished %q (%s), which %s; in its place is %q", t.host, old.task.Name, old.task.Place, how, now.Name)
	}
	if strings.HasSuffix(how, replaced) {
		return h.refuse(p.Fix("%s, since the new machine lacks what the finished tasks did", anew))
	}
	for way := range h.fell {
		if way.host != t.host {
			p.Fix("%s. If nothing was edited, the task depends on the hosts that had failed, which are back in the play", putBack)
			break
		}
	}
	return h.refuse(p)
}
