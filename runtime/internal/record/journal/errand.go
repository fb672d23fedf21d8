package journal

import (
	"cmp"
	"context"
	"slices"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/run/engine"
	"github.com/drover-run/drover/runtime/internal/run/task"
)

// A handler that a strategy runs is recorded for the report, and is never replayed. What
// it sets is recorded too, since finished tasks and later handlers may read that.

func (r *recorded) Errand(ctx context.Context, host string) (context.Context, engine.Track) {
	ctx, inner := r.World.Errand(ctx, host)
	return ctx, errandTrack{inner, &track{w: r.w, host: host}}
}

type errandTrack struct {
	engine.Track
	own *track // which has no past
}

func (t errandTrack) Begin(s engine.Site) (task.Entry, error) {
	inner, err := t.Track.Begin(s)
	if err != nil {
		return nil, err
	}
	return errandEntry{&entry{Entry: inner, track: t.own, site: s, key: key{digest: Digest(s.Digest)}, acted: true}}, nil
}

// An errandEntry records only its end.
type errandEntry struct{ *entry }

func (e errandEntry) Context(ctx context.Context, item int) context.Context {
	return e.Entry.Context(ctx, item)
}

func (e errandEntry) Act(ctx context.Context, a task.Act, perform task.Perform) (value.Dict, error) {
	return e.Entry.Act(ctx, a, perform)
}

func (r *recorded) Keep(host string, g engine.Gain) {
	r.World.Keep(host, g)
	if encoded, ok := encodeValue([]any{g.Set, g.Facts}); ok && len(encoded) <= maxValue {
		r.w.note(isGain, line{}.text("host", host), line{}.flag("secret", g.Secret).json("value", encoded))
	}
}

// A gain is an [engine.Gain], with its place in the run.
type gain struct {
	engine.Gain
	play  int
	after int // how many tasks had finished, on all hosts
}

func (h *history) noteGain(play int, rec *record, v any) error {
	parts, _ := v.([]any)
	if len(parts) != 2 {
		return errDamaged
	}
	g := gain{engine.Gain{Secret: rec.Secret}, play, h.ends}
	g.Set, _ = parts[0].(value.Dict)
	g.Facts, _ = parts[1].(value.Dict)
	h.gains[rec.Host] = append(h.gains[rec.Host], g)
	return nil
}

// gainsOf returns a host's, in the order in which it is to get them back.
func (h *history) gainsOf(host string) []gain {
	if h == nil {
		return nil
	}
	return slices.SortedStableFunc(slices.Values(h.gains[host]), func(a, b gain) int { return cmp.Compare(a.play, b.play) })
}

// Regain returns the gains that came before the host's next finished task.
func (t *track) Regain() (due []engine.Gain) {
	for ; len(t.gains) > 0 && t.gains[0].play <= t.play; t.gains = t.gains[1:] {
		g := t.gains[0]
		if next := t.next(); next != nil && next.key.play == g.play && next.end <= g.after {
			break
		}
		due = append(due, g.Gain)
	}
	return due
}
