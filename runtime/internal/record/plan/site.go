package plan

import (
	"os"
	"path/filepath"
	"strconv"

	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/run/engine"
)

// This file is what making a plan and applying one have in common: how a task is known again.

// A key is a task on a host, however often the host comes to it in a play. The zero Place
// stands for the play itself.
type key struct {
	Play  int
	Place string
	Host  string // "" for a task that runs once for its batch
}

// An atlas names plays and places in a way that holds on another machine.
type atlas struct {
	dir, home string
	plays     map[*playbook.Play]int // from 1
}

func newAtlas(books []*playbook.Playbook) *atlas {
	a := &atlas{plays: map[*playbook.Play]int{}}
	a.dir, _ = os.Getwd() // without either, paths stay as they are
	a.home, _ = os.UserHomeDir()
	for _, book := range books {
		for _, play := range book.Plays {
			a.plays[play] = len(a.plays) + 1
		}
	}
	return a
}

// portable names a file from the current folder, or else from the user's home.
func (a *atlas) portable(path string) string {
	if !filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	for _, base := range [][2]string{{a.dir, ""}, {a.home, "~"}} {
		if rel, err := filepath.Rel(base[0], path); err == nil && filepath.IsLocal(rel) {
			return filepath.Join(base[1], rel)
		}
	}
	return path
}

func (a *atlas) place(t *playbook.Task) string {
	return a.portable(t.Pos.File) + ":" + strconv.Itoa(t.Pos.Line)
}

// notices are a host's notifications, each with the doubt of the task that gave it.
type notices struct {
	count  int
	latest map[string]*[outside.Unknown + 1]notice // by name and grade
	ran    map[*playbook.Task]int                  // the count when each handler last ran
}

type notice struct {
	count int
	why   string
}

func (n *notices) give(names []string, d outside.Doubt) {
	if n.count++; n.latest == nil {
		n.latest, n.ran = map[string]*[outside.Unknown + 1]notice{}, map[*playbook.Task]int{}
	}
	for _, name := range names {
		if n.latest[name] == nil {
			n.latest[name] = new([outside.Unknown + 1]notice)
		}
		n.latest[name][d.Grade] = notice{n.count, d.Why}
	}
}

// answer returns how doubtful it is that a task runs, if it is a handler that has been notified.
func (n *notices) answer(s engine.Site) outside.Doubt {
	if s.Nest == nil || s.Nest.Part != engine.InHandler || n.latest == nil {
		return outside.Doubt{}
	}
	since := n.ran[s.Task]
	n.ran[s.Task] = n.count
	for grade := range outside.Unknown + 1 {
		var last notice
		for _, name := range s.Nest.Notified {
			if given := n.latest[name]; given != nil && given[grade].count > last.count {
				last = given[grade]
			}
		}
		if last.count > since {
			return outside.Doubt{Grade: grade, Why: last.why}
		}
	}
	return outside.Doubt{}
}
