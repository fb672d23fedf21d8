// Package runtime runs playbooks from a Go program, as the drover command does.
// Call [Run], and read what happens from its events. To share a fleet between
// machines, list it with [Hosts], and give each a part within its [Capacity].
//
// A run reads drover.toml, ansible.cfg and the environment like the command, but
// prints nothing and keeps no journal. Later releases may add options, events and fields.
package runtime

import (
	"context"
	"slices"
	"sync"

	"github.com/drover-run/drover/runtime/internal/capacity"
	"github.com/drover-run/drover/runtime/internal/engine"
)

// Run runs playbooks to their end, and returns the exit code of "drover run": 0,
// 2 if a host failed, or 4 if one was unreachable. An error is what kept the run
// from starting or from going on; a host's failure is an event, and no error.
func Run(ctx context.Context, o Options) (exitCode int, err error) {
	emit := o.emitter()
	p, err := o.open(ctx, emit, true)
	if err != nil {
		return engine.ExitError, err
	}
	defer p.Close()
	if err := p.Narrow(o.Limit, false); err != nil {
		return engine.ExitError, err
	}
	books, err := p.Playbooks(ctx, o.Playbooks)
	if err != nil {
		return engine.ExitUnparsable, p.Mask().Error(err)
	}
	options := engine.Options{Events: emit, Stop: o.Stop, Limit: o.Limit, Check: o.Check, Diff: p.Settings.Diff, SliceAnyway: o.SliceAnyway}
	options.Slice.Hosts, options.MaxForks = o.Hosts, o.MaxForks
	if o.Slice != "" {
		if err := options.Slice.Set(o.Slice); err != nil {
			return engine.ExitError, err
		}
	}
	if options.Passwords, err = passwords(ctx, p.Settings); err != nil {
		return engine.ExitError, err
	}
	return engine.Run(ctx, p, books, options)
}

// Hosts returns the sorted names of the hosts in o's inventory, within its Limit
// and before any slicing. It reads no playbook, and reaches no host.
func Hosts(ctx context.Context, o Options) ([]string, error) {
	p, err := o.open(ctx, o.emitter(), false)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	if err := p.Inventory.Limit(o.Limit); err != nil {
		return nil, err
	}
	hosts, err := p.Inventory.Match("all")
	if err != nil {
		return nil, err
	}
	names := make([]string, len(hosts))
	for i, h := range hosts {
		names[i] = h.Name
	}
	slices.Sort(names)
	return names, nil
}

// Capacity returns how many hosts this machine can drive at once, as "drover
// capacity" prints it.
func Capacity() int { return capacity.This().Hosts() }

// emitter returns Events in a form that any goroutine may call.
func (o Options) emitter() func(Event) {
	var one sync.Mutex
	return func(e Event) {
		if o.Events != nil {
			one.Lock()
			defer one.Unlock()
			o.Events(e)
		}
	}
}
