package strategy

import (
	"slices"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type linear struct {
	stops  stops
	state  []state
	moving int // hosts that have yet to park or finish
}

type state uint8

const (
	moving state = iota
	parked
	done
)

func (*linear) Declare(s *sdk.Spec) {
	s.Doc("Runs each task on all hosts before any host begins the next.")
	s.Lockstep()
	s.Sliceable()
}

func (l *linear) Run(r *sdk.Rollout) error {
	l.state, l.moving = make([]state, len(r.Hosts)), len(r.Hosts)
	for events := range r.Events() {
		for _, e := range events {
			l.note(e)
		}
		for l.moving == 0 && l.stops.lowest() != nil {
			l.advance(r)
		}
	}
	return nil
}

func (l *linear) note(e abi.HostEvent) {
	if l.state[e.Host] == moving {
		l.moving--
	}
	if e.Done {
		l.state[e.Host] = done
		return
	}
	l.state[e.Host] = parked
	l.stops.park(e.Host, e.Step)
}

// advance moves the hosts at the lowest step. A host that is alone there waits
// for nobody until it catches up, which keeps a long loop out of this module.
func (l *linear) advance(r *sdk.Rollout) {
	// The play can end a host while it is parked.
	hosts := slices.DeleteFunc(l.stops.take(), func(host int) bool { return l.state[host] == done })
	slices.Sort(hosts)
	for _, host := range hosts {
		l.state[host] = moving
	}
	l.moving = len(hosts)
	switch next := l.stops.lowest(); {
	case len(hosts) != 1:
		r.Step(hosts...)
	case next == nil:
		r.RunToEnd(hosts...)
	default:
		r.RunTo([]byte(next.step), hosts...)
	}
}
