// Package strategy holds the built-in strategies.
package strategy

import "github.com/drover-run/drover/sdk"

// Plugins lists this package's plugins, for a module to register.
var Plugins = []sdk.Plugin{
	sdk.Strategy[linear]("ansible.builtin.linear"),
	sdk.Strategy[free]("ansible.builtin.free"),
	sdk.Strategy[hostPinned]("ansible.builtin.host_pinned"),
}

type free struct{}

func (*free) Declare(s *sdk.Spec) {
	s.Doc("Lets every host run through the play at its own pace.")
	s.Sliceable()
}

func (*free) Run(r *sdk.Rollout) error {
	runToEnd(r, len(r.Hosts))
	return nil
}

type hostPinned struct{}

func (*hostPinned) Declare(s *sdk.Spec) {
	s.Doc("Runs as many hosts as there are forks, each through the whole play before another begins.")
	s.Sliceable()
}

func (*hostPinned) Run(r *sdk.Rollout) error {
	runToEnd(r, max(1, r.Forks))
	return nil
}

// runToEnd sends hosts through the whole play, at most slots of them at a time.
func runToEnd(r *sdk.Rollout, slots int) {
	var queue []int
	holdsSlot := make([]bool, len(r.Hosts))
	done := make([]bool, len(r.Hosts))
	for events := range r.Events() {
		var next []int
		for _, e := range events {
			done[e.Host] = e.Done
			switch {
			case e.Done && holdsSlot[e.Host]:
				slots++
			case holdsSlot[e.Host]:
				next = append(next, e.Host)
			case !e.Done:
				queue = append(queue, e.Host)
			}
		}
		for ; slots > 0 && len(queue) > 0; queue = queue[1:] {
			if host := queue[0]; !done[host] {
				holdsSlot[host] = true
				next = append(next, host)
				slots--
			}
		}
		r.RunToEnd(next...)
	}
}
