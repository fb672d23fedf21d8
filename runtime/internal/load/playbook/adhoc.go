package playbook

import (
	"context"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/load/source"
)

// An AdHoc is one task from the command line.
type AdHoc struct {
	Pattern, Action string
	Args            string // as k=v and free-form text, or a JSON object
	Async, Poll     int    // seconds; Async is 0 for an ordinary task
	Dir             string // stands for the playbook's folder
}

// AdHoc returns a playbook that runs one task, without gathering facts.
func (l *Loader) AdHoc(ctx context.Context, a AdHoc) (*Playbook, error) {
	const where = "the command line"
	pos := problem.Pos{File: where}
	blank, err := l.Reader.JSON([]byte("{}"), where)
	if err != nil {
		return nil, err
	}
	blank.Pos = pos
	args := blank.WithScalar(a.Args)
	if strings.HasPrefix(strings.TrimSpace(a.Args), "{") {
		if object, err := l.Reader.JSON([]byte(a.Args), where); err == nil {
			args = object
		}
	}
	n := without(blank)
	n.Fields = []source.Field{{Key: a.Action, Pos: pos, Node: args}}

	b := l.newBuilder(ctx)
	b.root = under(".", a.Dir)
	l.Installed.AddCollections(b.root)
	l.Installed.AddPlugins(b.root)
	play := &Play{Pos: pos, Dir: b.root, Name: "Ansible Ad-Hoc", Hosts: a.Pattern, GatherFacts: false}
	t := b.task(n, place{play: play})
	if a.Async > 0 {
		t.Async, t.Poll = a.Async, a.Poll
	}
	if err := b.err(); err != nil {
		return nil, err
	}
	play.Tasks, play.Roles, play.Handlers = []*Task{t}, b.roles, lastUses(b.handlers)
	return &Playbook{Path: where, Plays: []*Play{play}}, nil
}
