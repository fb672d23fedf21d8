package playbook

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
)

// An Outline is what can be said of a play without running it.
type Outline struct {
	Name  string
	Hosts []string // patterns
	Tags  []string
	Tasks []OutlineTask
}

// An OutlineTask is a task's name as written, and all its tags.
type OutlineTask struct {
	Name string
	Tags []string
}

// Outline lists a play's tasks as ansible-playbook does: without handlers,
// rescue and always, or what an include will bring in.
func (l *Loader) Outline(ctx context.Context, play *Play) (*Outline, error) {
	b := l.newBuilder(ctx)
	at := place{play: play}
	hosts, _ := b.static(play.Hosts, play.Pos, "the play's hosts", at)
	o := &Outline{Name: written(play.Name), Hosts: texts(hosts), Tags: b.staticTags(play.Tags, at)}
	if name, err := l.Lang.Eval(ctx, play.Name, b.staticScope(at)); err == nil && name != nil {
		o.Name = value.Str(name)
	}
	b.outline(o, slices.Concat(play.PreTasks, play.Tasks, play.PostTasks), o.Tags, at)
	return o, b.err()
}

func (b *builder) outline(o *Outline, tasks []*Task, inherited []string, at place) {
	for _, t := range tasks {
		if !b.spend(t.Pos) { // a shared dependency is listed for each path to it
			return
		}
		at := at.inside(t)
		if t.Block != nil && t.Block.Role != nil {
			at.role, at.roles = t.Block.Role, extend(at.roles, t.Block.Role)
		}
		tags := slices.Concat(inherited, b.staticTags(t.Tags, at))
		if t.Block != nil {
			b.outline(o, t.Block.Body, tags, at)
			continue
		}
		name := written(t.Name)
		if name != "" && at.role != nil {
			name = at.role.Name + " : " + name
		}
		o.Tasks = append(o.Tasks, OutlineTask{cmp.Or(name, t.Action.Written), tags})
	}
}

func (b *builder) staticTags(tags []any, at place) []string {
	var all []string
	for _, tag := range tags {
		if !lang.Constant(tag) {
			if v, err := b.Lang.Eval(b.ctx, tag, b.staticScope(at)); err == nil {
				tag = v
			}
		}
		all = append(all, texts(tag)...)
	}
	return all
}

func texts(v any) []string {
	list, isList := value.List(v)
	if !isList {
		return []string{written(v)}
	}
	var all []string
	for _, item := range list {
		all = append(all, texts(item)...)
	}
	return all
}

func written(v any) string {
	switch v := v.(type) {
	case nil:
		return ""
	case *lang.Template:
		return strings.TrimSpace(v.Source())
	}
	return value.Str(v)
}
