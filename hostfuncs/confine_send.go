package hostfuncs

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/drover-run/drover/hostfuncs/internal/realpath"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// This file is the half of confinement that needs the target. It finds where each path
// leads just before the operation is sent, at the price of a round trip.

// sendConfined sends ops in stages, each of which ends with one that may move a link.
func (g gate) sendConfined(ctx context.Context, ops []transport.Op) error {
	if g.guest.paths() == nil || g.guest.simulation() != nil {
		return g.Target.Do(ctx, ops...)
	}
	for _, op := range ops {
		op.Result().Err = abi.ErrSkipped
	}
	for len(ops) > 0 {
		n := 1
		for n < len(ops) && keepsLinks(ops[n-1]) && !isProgram(ops[n]) {
			n++
		}
		stage := ops[:n]
		if err := g.sendStage(ctx, stage); err != nil || slices.ContainsFunc(stage, endsBatch) {
			return err
		}
		ops = ops[n:]
	}
	return nil
}

// keepsLinks reports whether a path that was safe before op is still safe after it.
func keepsLinks(op transport.Op) bool {
	switch op := op.(type) {
	case *abi.Stat, *transport.Read, *transport.List, *transport.Expand, *abi.Mkdir, *abi.Change:
		return true
	case *transport.Write:
		return len(op.Validate) == 0
	}
	return false // for a glob, so that its matches are judged as they were found
}

func isProgram(op transport.Op) bool {
	_, is := op.(*transport.Exec)
	return is
}

func endsBatch(op transport.Op) bool {
	err := op.Result().Err
	return err != nil && transport.Halts(op) || errors.Is(err, abi.ErrSkipped) || errors.Is(err, abi.ErrTimeout)
}

func (g gate) sendStage(ctx context.Context, ops []transport.Op) error {
	c := g.guest
	if isProgram(ops[0]) { // it has no path to judge, and may take long
		return g.Target.Do(ctx, ops...)
	}
	// The module's other batches must not make a link between the look and the use.
	held, _ := c.plugin.module.turns.LoadOrStore(c.task.Host, make(chan struct{}, 1))
	turn := held.(chan struct{})
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if err := g.survey(ctx, func(view *realpath.View) error { return c.judge(view, ops) }); err != nil {
		return err
	}
	for _, op := range ops {
		if list, ok := op.(*transport.List); ok {
			each := list.Each
			list.Each = func(entries []abi.Entry) error { return errors.Join(c.screen(entries), each(entries)) }
		}
	}
	if err := g.Target.Do(ctx, ops...); err != nil {
		return err
	}
	return g.screenReplies(ctx, ops)
}

// survey calls judge until the view has all that it asks for, and returns its last word.
func (g gate) survey(ctx context.Context, judge func(*realpath.View) error) error {
	for view := new(realpath.View); ; {
		verdict := judge(view)
		unknown := view.Unknown()
		if len(unknown) == 0 {
			return verdict
		}
		stats := make([]transport.Op, len(unknown))
		for i, name := range unknown {
			stats[i] = &abi.Stat{Path: name}
		}
		if err := g.Target.Do(ctx, stats...); err != nil {
			return err
		}
		for _, op := range stats {
			stat := op.(*abi.Stat)
			view.Learn(stat.Path, stat.Entry, stat.Err)
		}
	}
}

// judge returns the first refusal. It goes on past that, so that one round trip serves all of ops.
func (c *call) judge(view *realpath.View, ops []transport.Op) (first error) {
	note := func(err error) {
		if first == nil {
			first = err
		}
	}
	for _, op := range ops {
		for _, written := range usesOf(op) {
			for _, u := range written.ways() {
				note(c.judgeUse(view, u))
			}
		}
		if link, ok := op.(*abi.Link); ok {
			note(c.judgeTarget(view, link))
		}
	}
	return first
}

func (c *call) judgeUse(view *realpath.View, u use) error {
	found, err := view.Resolve(u.path, u.way&follows != 0)
	if err != nil {
		return problem.New("%v is confined by paths, and drover cannot tell where %.200q leads: %w", c.plugin, u.path, err)
	}
	if u.way&removes != 0 && found.Kind == abi.Directory {
		u.way |= walks
	}
	switch lacked := u.lacks(c.paths(), found.Path); {
	case lacked != "" && found.Path != path.Clean(u.path):
		return c.outsidePaths(lacked, "use %.200q, which leads to %.200q on the target", u.path, found.Path)
	case lacked != "":
		return c.outsidePaths(lacked, "use %.200q on the target", lacked)
	case u.way&opens != 0 && shared(&found):
		return c.refuseShared(found.Path)
	case u.way&makes != 0 && found.Kind == abi.Absent:
		parent := path.Dir(found.Path)
		if above, err := view.Resolve(parent, true); err != nil || above.Kind == abi.Absent {
			return c.judgeUse(view, use{parent, u.way})
		}
	}
	return nil
}

// judgeTarget keeps a guest from making a link that would lead other programs outside.
func (c *call) judgeTarget(view *realpath.View, op *abi.Link) error {
	link, err := view.Resolve(op.Path, false)
	if err != nil {
		return nil // judging its path has said so
	}
	target := path.Clean(op.Target)
	if !path.IsAbs(target) {
		target = path.Join(path.Dir(link.Path), target)
	}
	switch {
	case !c.paths().Hold(target):
		return c.outsidePaths(target, "make a link to %.200q on the target", target)
	case strings.HasPrefix(target, link.Path+"/"): // what is there now says nothing of where that leads
		return problem.New("%v is confined by paths, and so cannot make %.200q a link to below itself", c.plugin, op.Path)
	}
	return c.judgeUse(view, use{target, follows | opens})
}

// shared reports whether what an entry holds can be had by a name that may lie elsewhere.
func shared(e *abi.Entry) bool {
	return e.Kind != abi.Directory && e.Links > 1 || e.Kind == abi.BlockDevice || e.Kind == abi.CharDevice
}

func (c *call) refuseShared(name string) error {
	return problem.New("%v is confined by paths, and %.200q is a device or has other hard links, which may lie outside them", c.plugin, name).
		Fix("replace it with a copy, or have a built-in action do this")
}

// screenReplies takes from replies what they tell of places outside the paths.
func (g gate) screenReplies(ctx context.Context, ops []transport.Op) error {
	c := g.guest
	for _, op := range ops {
		var err error
		switch op := op.(type) {
		case *abi.Stat:
			c.screenLink(&op.Entry)
		case *transport.List:
			err = c.screen(op.Entries)
		case *abi.Glob:
			matches := op.Paths
			err = g.survey(ctx, func(view *realpath.View) error {
				op.Paths = slices.DeleteFunc(slices.Clone(matches), func(match string) bool {
					return c.needPath(use{path: match}) != nil || c.judge(view, []transport.Op{&abi.Stat{Path: match}}) != nil
				})
				return nil
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *call) screen(entries []abi.Entry) error {
	for i := range entries {
		e := &entries[i]
		if c.screenLink(e); e.Checksum != "" && shared(e) {
			return fatal{c.refuseShared(e.Path)}
		}
	}
	return nil
}

// screenLink leaves a link that leads outside only its own text.
func (c *call) screenLink(e *abi.Entry) {
	if e.Kind == abi.Symlink && !c.paths().Hold(e.Resolved) {
		e.Resolved, e.Access = "", 0
	}
}
