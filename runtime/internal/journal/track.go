package journal

import (
	"encoding/hex"

	"github.com/drover-run/drover/runtime/internal/event"
)

// A Track is one host's way through a run. Only that host's goroutine uses it.
type Track struct {
	w    *Writer
	host string
	play int
	met  map[Digest]*meetings

	ahead  []*past // finished tasks that the host is still to be seen meeting, in order
	behind int     // how many finished tasks it has not met in this sitting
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
		t = &Track{w: w, host: host}
		t.ahead, t.behind = w.past.finishedOn(host)
		w.tracks[host] = t
	}
	if t.play != w.play {
		t.play, t.met = w.play, map[Digest]*meetings{}
	}
	return t
}

// Replaying reports whether the host has yet to catch up with an earlier sitting.
func (t *Track) Replaying() bool { return t != nil && t.behind > 0 }

// A Site is a task as a host meets it.
type Site struct {
	Info   *event.Task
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
	Fell            // likewise, and this is where the host had failed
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

func (t *Track) meet(s Site) (key, *meetings) {
	m := t.met[s.Digest]
	if m == nil {
		m = new(meetings)
		t.met[s.Digest] = m
	}
	k := key{t.play, t.host, s.Digest, m.count}
	if m.count++; s.Once {
		k.host, k.digest = "", k.digest.number(uint64(t.w.batch))
	}
	return k, m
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
	if !s.Aftermath {
		e.recall(t.w.past.find(e.key))
		t.takeUp(e)
	}
	return e, t.judge(e)
}

// judge compares the task that a host has come to with the one that it came to before.
func (t *Track) judge(e *Entry) Verdict {
	h, p, rehearsal := t.w.past, e.past, t.w.rehearsal
	if rehearsal && (t.halted || h.blind.Load()) {
		return Halt
	}
	if p.finished() {
		if !e.site.Once {
			t.behind--
		}
		if len(t.ahead) > 0 && t.ahead[0] == p {
			t.ahead = t.ahead[1:]
		} else if !e.site.Once && !p.verified {
			return t.differs(e, t.next(), "is not where it was")
		}
		if rehearsal && p.lacking() {
			// Any host may build on what this task gave.
			h.blind.Store(true)
			return Halt
		}
		return Go
	}

	// A host whose failure was cleared has finished tasks in later plays.
	fell := h.fell[key{play: t.play, host: t.host}]
	if next := t.next(); next != nil && (!fell || next.key.play == t.play) && !e.site.Aftermath {
		return t.differs(e, next, "has changed or is gone")
	}
	if old := h.onceAt[place{t.play, t.w.batch, hex.EncodeToString([]byte(e.site.Info.Step))}]; old.finished() && !old.verified && !fell {
		return t.differs(e, old, "has changed or is gone")
	}
	switch {
	case !rehearsal:
		return Go
	case fell:
		return Fell
	}
	t.halted = true
	return Halt
}

func (t *Track) next() *past {
	if len(t.ahead) == 0 {
		return nil
	}
	return t.ahead[0]
}

func (t *Track) differs(e *Entry, old *past, how string) Verdict {
	if old == nil {
		old = e.past
	}
	t.w.past.differ(t.w.secrets, e, old, how)
	return Differs
}
