package journal

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/run/task"
	"github.com/drover-run/drover/runtime/internal/target/connect"
	"github.com/drover-run/drover/transport"
)

// circumstances are what decides an action's effect besides its arguments. A zero one
// was not recorded, or does not apply.
type circumstances struct {
	on            string // the host acted on, which may be a delegate
	address, user uint32
	machine       uint32
	// reads are what the action asked of the project's files, in order. Each is a list:
	// "find", folder, name, digest, or "render", path, options, digest.
	reads []any
}

func (l line) circumstances(c circumstances) line {
	var reads []byte
	if c.reads != nil {
		reads, _ = encodeValue(c.reads)
	}
	return l.text("on", c.on).number("address", int64(c.address)).number("as", int64(c.user)).
		number("identity", int64(c.machine)).json("reads", reads)
}

// An observer notes the circumstances of one action. It is that action's
// [hostfuncs.Project].
type observer struct {
	hostfuncs.Project
	item   *itemContext
	target hostfuncs.Target // nil if there is none

	mu   sync.Mutex
	seen circumstances
}

func (e *entry) observe(ctx context.Context, a task.Act) *observer {
	o := &observer{item: &itemContext{ctx, e, a.Item}}
	if a.Task == nil {
		return o
	}
	_ = a.Reach() // a fault is the action's, when it is performed
	o.Project, a.Task.Project = a.Task.Project, o
	if o.target = a.Task.Target; o.target != nil {
		address, user := connect.Route(o.target)
		o.seen = circumstances{on: a.Task.Host, address: short(address), user: short(user)}
	}
	return o
}

func short(text string) uint32 { return digestBasis.text(text).short() }

func (o *observer) sighted() circumstances {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.seen
}

func (o *observer) witness(machine string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.seen.machine = short(machine)
}

func (o *observer) note(kind string, a, b any, answer string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.seen.reads = append(o.seen.reads, []any{kind, a, b, int(short(answer))})
}

func (o *observer) relative(path string) string { return o.item.entry.track.w.sources.relative(path) }

// Find implements [hostfuncs.Project].
func (o *observer) Find(folder, name string) (string, error) {
	path, err := o.Project.Find(folder, name)
	if err == nil {
		o.item.Depend(outside.Source{Path: path})
		o.note("find", folder, name, o.relative(path))
	}
	return path, err
}

// Render implements [hostfuncs.Project]. What the template reads from outside is
// recorded, so that it comes out the same until something is edited.
func (o *observer) Render(ctx context.Context, path string, options value.Dict) (string, error) {
	text, err := o.Project.Render(context.WithValue(ctx, outside.RecorderKey{}, o.item), path, options)
	if err == nil {
		o.note("render", o.relative(path), options, text)
	}
	return text, err
}

// compare says how an action that has the arguments of old would differ from it, or "".
func (o *observer) compare(ctx context.Context, old *act) (how string) {
	now := o.sighted()
	switch {
	case old.address == 0:
	case now.address != old.address:
		return fmt.Sprintf("ran at another address than %s has now", old.on)
	case now.user != old.user:
		return "would run as another user now"
	}
	for _, read := range old.reads {
		if list, _ := read.([]any); len(list) == 4 && o.Project != nil {
			how = cmp.Or(how, o.reread(ctx, list[0] == "find", value.Str(list[1]), list[2], list[3]))
		}
	}
	return how
}

func (o *observer) reread(ctx context.Context, finds bool, first string, second, then any) (how string) {
	if finds {
		if path, err := o.Find(first, value.Str(second)); err == nil && then != int(short(o.relative(path))) {
			return "would send another file now, " + o.relative(path)
		}
		return ""
	}
	options, _ := second.(value.Dict)
	path, _ := filepath.Abs(first)
	if text, err := o.Render(ctx, path, options); err != nil || then != int(short(text)) {
		return "would make another text of " + first + " now"
	}
	return ""
}

// replaced ends the account of a difference that no edit can put back.
const replaced = "its host key, machine-id or container is new"

// recognise logs in to old's host, and says so if that is another machine now. It runs no
// command there. A host that does not answer is noted as a doubt.
func (o *observer) recognise(ctx context.Context, old *act) (how string) {
	switch err := o.target.Do(transport.WithWitness(ctx, o.witness), &transport.Glob{Pattern: "/"}); {
	case err != nil:
		o.item.entry.track.w.past.doubt(old.on, old.of, err)
	case o.sighted().machine != old.machine:
		return fmt.Sprintf("ran on another machine than %s is now: %s", old.on, replaced)
	}
	return ""
}
