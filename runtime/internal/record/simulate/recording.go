package simulate

import (
	"cmp"
	"context"
	"path"
	"slices"
	"time"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/action/registry"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/record/journal"
)

// A recording is a real run's tasks, for a simulation to take one by one.
type recording struct {
	left    map[visit][]behaviour // in the order in which the host ran them
	typical map[place]behaviour   // the median of those that succeeded
}

// A place tells tasks apart, from whichever folder the playbook is run.
type place struct{ line, action string }

type visit struct {
	place
	host string
}

var outcomes = [...]outcome{event.OK: unchanged, event.Changed: changed, event.Skipped: skipped, event.Failed: failed, event.Unreachable: unreachable}

func newRecording(run *journal.Run) *recording {
	r := &recording{left: map[visit][]behaviour{}, typical: map[place]behaviour{}}
	successes := map[place][]behaviour{}
	for _, play := range run.Plays {
		for _, t := range play.Tasks {
			v, b := visit{place{path.Base(t.Place), t.Action}, t.Host}, behaviour{t.Took, outcomes[t.Status]}
			r.left[v] = append(r.left[v], b)
			if b.succeeds() {
				successes[v.place] = append(successes[v.place], b)
			}
		}
	}
	for at, all := range successes {
		slices.SortStableFunc(all, func(a, b behaviour) int { return cmp.Compare(a.took, b.took) })
		r.typical[at] = all[len(all)/2]
	}
	return r
}

func (b behaviour) succeeds() bool { return b.outcome == unchanged || b.outcome == changed }

// replay stands for a whole task, since its recorded time covers its loop and its retries.
func (s *Simulation) replay(ctx context.Context, t *event.Task, host string) (values value.Dict, replayed bool, err error) {
	v := visit{place{path.Base(t.Pos.String()), t.Action}, host}
	computes := registry.TraitsOf(t.Action).Has(trait.Computes)
	b, known := s.recorded.typical[v.place]
	switch left := s.recorded.left[v]; {
	case len(left) > 0:
		b, s.recorded.left[v] = left[0], left[1:]
		if computes && b.succeeds() { // what it sets or includes is needed, and is not recorded
			return values, false, s.clock.Sleep(ctx, b.took)
		}
	case computes:
		return values, false, nil
	case known:
		s.report.note(describe(t)+": the recorded run lacks it on these hosts, so it takes the median of the others", host)
	default:
		s.report.note(describe(t)+": the recorded run lacks it, so it takes the scenario's time", host)
		return values, false, nil
	}
	values, err = s.enact(ctx, t, host, b)
	return values, true, err
}

func (r *recording) unused() (count int, took time.Duration) {
	if r == nil {
		return 0, 0
	}
	for _, left := range r.left {
		for _, b := range left {
			if b.outcome != skipped {
				count, took = count+1, took+b.took
			}
		}
	}
	return count, took
}
