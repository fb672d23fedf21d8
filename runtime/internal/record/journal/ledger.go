package journal

import (
	"maps"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/run/engine"
)

// This file records what a strategy decides and remembers, and gives that back to it.

func (r *recorded) Decide(d event.Decision) {
	r.World.Decide(d)
	r.w.note(isDecision, line{}.text("kind", d.Kind).hosts(d.Hosts).number("at", time.Since(r.w.started).Microseconds()),
		line{}.text("text", r.w.secrets.Text(d.Text)))
}

func (r *recorded) Mark(hosts []string, as string) {
	r.World.Mark(hosts, as)
	r.w.note(isMark, line{}.hosts(hosts), line{}.text("text", as))
}

func (r *recorded) Remember(values value.Dict) {
	r.World.Remember(values)
	encoded, _ := encodeValue(values) // a guest's values are plain data
	r.w.note(isState, nil, line{}.json("value", encoded))
}

func (r *recorded) Recall() engine.Memory {
	if r.w.past == nil {
		return r.World.Recall()
	}
	var m engine.Memory
	if play := r.w.past.rollouts[r.w.play]; play != nil {
		m = play.Memory
	}
	m.Resumed, m.Values, m.Marks = true, maps.Clone(m.Values), maps.Clone(m.Marks)
	return m
}

// note writes a record of the current batch at once.
func (w *Writer) note(kind string, audit, private line) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.keepSecrets()
	w.put(append(w.buffer.begin(kind), audit...), private, true)
}

func (l line) hosts(hosts []string) line {
	if len(hosts) == 0 {
		return l
	}
	encoded, _ := encodeValue(value.Strings(hosts))
	return l.json("hosts", encoded)
}

// A rollout is what the strategy of one play did in earlier segments.
type rollout struct {
	engine.Memory
	strategy string
	errands  []*past // that changed a host after one of its finished tasks had
}

func (p *rollout) remembers() bool {
	return p != nil && (len(p.Values)+len(p.Marks) > 0 || p.RolledBack)
}

// doubts returns the errands of a strategy that has kept nothing, and so won't know of them.
func (p *rollout) doubts() (list []doubt) {
	if p.remembers() {
		return nil
	}
	for _, errand := range p.errands {
		list = append(list, doubt{errand, errand.host, "was run by the strategy, and may have undone what finished tasks did"})
	}
	return list
}

// compareStrategy refuses a play whose strategy is no longer the one that knows what has become of its hosts.
func (h *history) compareStrategy(play int, now event.PlayStart) {
	if h == nil {
		return
	}
	if p := h.rollouts[play]; p.remembers() && config.ShortName(p.strategy) != config.ShortName(now.Strategy) {
		_ = h.refuse(problem.At(now.Pos, "cannot resume: the play had the strategy %s, and has %s now", p.strategy, now.Strategy)) // the rehearsal ends with it
	}
}

func (r *reader) aboutStrategy(rec *record) error {
	task := r.tasks[rec.Task]
	v, err := decodeValue(rec.Value)
	if err != nil || r.play == nil || rec.Is == isErrand && task == nil {
		return errDamaged
	}
	switch rec.Is {
	case isDecision:
		d := event.Decision{Strategy: r.play.Strategy, Kind: rec.Kind, Text: rec.Text, Hosts: rec.Hosts}
		r.play.Decisions = append(r.play.Decisions, Decision{d, r.since.Add(micros(rec.At))})
	case isErrand:
		err = r.done(key{}, task, rec)
	}
	if err != nil || r.past == nil {
		return err
	}
	return r.past.noteRollout(r.play, task, rec, v)
}

func (h *history) noteRollout(play *Play, task, rec *record, v any) error {
	p := h.rollouts[play.Number]
	if p == nil {
		p = &rollout{Memory: engine.Memory{Marks: map[string]string{}}}
		h.rollouts[play.Number] = p
	}
	p.strategy, h.plays = play.Strategy, max(h.plays, play.Number)
	switch rec.Is {
	case isDecision:
		p.RolledBack = p.RolledBack || rec.Kind == event.DecisionRolledBack
	case isMark:
		for _, host := range rec.Hosts {
			p.Marks[host] = rec.Text
		}
	case isState:
		values, _ := v.(value.Dict)
		p.Remember(values)
	case isGain:
		return h.noteGain(play.Number, rec, v)
	case isErrand:
		if rec.Status == event.Changed.String() && h.changed[rec.Host] {
			p.errands = append(p.errands, &past{key: key{play: play.Number}, task: task, host: rec.Host})
		}
	}
	return nil
}
