package journal

import (
	"encoding/hex"
	"slices"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/event"
)

// A Track is one host's way through a run. Only that host's goroutine uses it.
type Track struct {
	w    *Writer
	host string
	play int
	met  map[Digest]*meetings

	ahead  []*past // finished tasks that the host is still to be seen meeting, in order
	halted bool    // the rehearsal is over for this host
	taken  []*past // unfinished tasks that it has taken up again
}

// Track returns a host's.
func (w *Writer) Track(host string) *Track {
	if w == nil {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	t := w.tracks[host]
	if t == nil {
		t = &Track{w: w, host: host, ahead: w.past.finishedOn(host)}
		w.tracks[host] = t
	}
	if t.play != w.play {
		t.play, t.met = w.play, map[Digest]*meetings{}
	}
	return t
}

// Absent reports whether a rehearsal has come to where a host had failed.
func (w *Writer) Absent(host string) bool {
	if !w.Rehearsing() {
		return false
	}
	_, absent := w.absent.Load(host)
	return absent
}

// Replaying reports whether the host has yet to catch up with an earlier sitting.
func (t *Track) Replaying() bool { return t != nil && len(t.ahead) > 0 }

// A Site is a task as a host meets it.
type Site struct {
	Info   *event.Task
	Name   any    // as written, if the task has one
	Digest Digest // of the task as written, and of what stands around it
	Once   bool   // one host runs it for the batch
	// Aftermath says that the host has failed already, so the task is in an always
	// or is a forced handler. Such a task is never replayed: it follows the next try too.
	Aftermath bool
}

// A Verdict says what a host is to do about a task.
type Verdict uint8

// The verdicts. All but Go keep the task from running.
const (
	Go      Verdict = iota
	Halt            // a rehearsal goes no further with this host
	Differs         // the run is not as it was: see [Writer.Difference]
)

// meetings are those of one host with equal tasks in one play.
type meetings struct {
	count int
	// The task record of the last, which saves a loop from looking it up each time.
	// The Writer's lock guards both.
	task   taskKey
	number int
}

// key returns that of the host's next meeting with a task. M may be nil before the first.
func (t *Track) key(s Site, m *meetings) key {
	k := key{play: t.play, host: t.host, digest: s.Digest}
	if m != nil {
		k.nth = m.count
	}
	if s.Once {
		k.host, k.digest = "", k.digest.number(uint64(t.w.batch))
	}
	return k
}

func (t *Track) meet(s Site) (key, *meetings) {
	m := t.met[s.Digest]
	if m == nil {
		m = new(meetings)
		t.met[s.Digest] = m
	}
	k := t.key(s, m)
	m.count++
	return k, m
}

// Performer returns the host that ran, in an earlier sitting, the run-once task that this
// one has come to. It is "" if none did.
func (t *Track) Performer(s Site) string {
	if t == nil || t.w.past == nil {
		return ""
	}
	if p := t.w.past.find(t.key(s, t.met[s.Digest])); p != nil {
		return p.host
	}
	return ""
}

// Follow notes a run-once task that another host has run.
func (t *Track) Follow(s Site) {
	if t != nil {
		t.meet(s)
	}
}

// Begin returns the entry for a task that the host is about to run.
func (t *Track) Begin(s Site) (*Entry, Verdict) {
	if t == nil {
		return nil, Go
	}
	e := &Entry{track: t, site: s}
	e.key, e.met = t.meet(s)
	if t.w.past == nil {
		return e, Go
	}
	if t.w.rehearsal && (t.halted || t.w.past.blind.Load()) {
		return e, Halt
	}
	if !s.Aftermath {
		e.recall(t.w.past.find(e.key))
		t.takeUp(e)
	}
	return e, t.judge(e)
}

// judge compares the task that a host has come to with the one that it came to before.
//
// In a rehearsal, a host that had failed halts and stays in its play, as it will once it
// is resumed. So a finished task that depends on its absence is found to differ.
func (t *Track) judge(e *Entry) Verdict {
	h, p, next := t.w.past, e.past, t.next()
	if p.finished() {
		return t.judgeFinished(e)
	}
	fell := h.fell[key{play: t.play, host: t.host}]
	once := h.onceAt[place{t.play, t.w.batch, hex.EncodeToString([]byte(e.site.Info.Step))}]
	switch {
	case e.site.Aftermath:
	case next != nil && p != nil && p.fellAt > 0 && p.fellAt <= next.end:
		h.refuse(problem.At(e.site.Info.Pos, "cannot resume: %s failed at %q, and went on to finish %q (%s) once its failure was cleared",
			t.host, p.task.Name, next.task.Name, next.task.Place).Fix(anew))
		return Differs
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
		return Halt
	}
	return Go
}

func (t *Track) judgeFinished(e *Entry) Verdict {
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
		h.refuse(problem.At(e.site.Info.Pos, "cannot resume: %q, which %s had finished, gave a value that the journal could not keep; the limit is %d MiB",
			p.task.Name, t.host, maxValue>>20).Fix(anew))
		return Differs
	case t.w.rehearsal && p.blinds():
		// Any host may build on what this task gave.
		h.blind.Store(true)
		return Halt
	}
	return Go
}

const anew = "start a new run"

func (t *Track) next() *past {
	if len(t.ahead) == 0 {
		return nil
	}
	return t.ahead[0]
}

// differs refuses the run because of old, which the host had finished.
func (t *Track) differs(e *Entry, old *past, how string) Verdict {
	h, now := t.w.past, e.site.Info
	var p *problem.Problem
	switch {
	case t.w.rehearsal && h.blind.Load():
		return Halt // it may differ only for lack of a result
	case old == nil || old == e.past:
		p = problem.At(now.Pos, "cannot resume: %q, which %s had finished, %s", e.past.task.Name, t.host, how)
	default:
		p = problem.At(now.Pos, "cannot resume: %s had finished %q (%s), which %s; in its place is %q", t.host, old.task.Name, old.task.Place, how, now.Name)
	}
	for way := range h.fell {
		if way.host != t.host {
			p.Fix("%s. If nothing was edited, the task depends on the hosts that had failed, which are back in the play", putBack)
			break
		}
	}
	h.refuse(p)
	return Differs
}
