package strategy

import (
	"bytes"
	"slices"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type linear struct {
	// stops are the steps at which hosts are parked, the lowest last. Hosts move
	// together, so there are few, and the one that changes is nearly always last.
	stops  []stop
	state  []state
	moving int // hosts that have yet to park or finish
}

type stop struct {
	step  []byte
	hosts []int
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
		for l.moving == 0 && len(l.stops) > 0 {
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
	i, found := slices.BinarySearchFunc(l.stops, e.Step, func(s stop, step []byte) int {
		return bytes.Compare(step, s.step)
	})
	if !found {
		l.stops = slices.Insert(l.stops, i, stop{step: e.Step})
	}
	l.stops[i].hosts = append(l.stops[i].hosts, e.Host)
}

// advance moves the hosts at the lowest step. A host that is alone there waits
// for nobody until it catches up, which keeps a long loop out of this module.
func (l *linear) advance(r *sdk.Rollout) {
	last := len(l.stops) - 1
	// The play can end a host while it is parked.
	hosts := slices.DeleteFunc(l.stops[last].hosts, func(host int) bool { return l.state[host] == done })
	l.stops = l.stops[:last]
	slices.Sort(hosts)
	for _, host := range hosts {
		l.state[host] = moving
	}
	l.moving = len(hosts)
	switch {
	case len(hosts) != 1:
		r.Step(hosts...)
	case last == 0:
		r.RunToEnd(hosts...)
	default:
		r.RunTo(l.stops[last-1].step, hosts...)
	}
}
