package plan

import (
	"path/filepath"
	"strings"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/record/plan/draft"
)

// This file is about the controller's files. Lookups and a task's sources read the real ones,
// and so miss what the plan has done to the controller.

func (e *entry) controller() (*draft.Machine, draft.Actor) {
	m, _ := e.track.w.machine(nil)
	return m, e.actor(0, nil)
}

// A reading is one that a task has made of the controller's files.
type reading struct {
	names []string
	found string // the path, if the reader tells it
	built bool   // a command may well make these files
	err   error
}

// judgeReading returns its error, or a doubt if the plan changes one of its files.
func (e *entry) judgeReading(s *sense, r reading) error {
	if r.found != "" {
		r.names = []string{r.found}
	}
	m, by := e.controller()
	d := m.Begin(by, nil)
	for _, name := range r.names {
		if doubt := e.hidden(d, name, r.found != ""); doubt.Grade > outside.Firm {
			doubt.Grade = outside.Unknown
			s.Meet(doubt)
			return doubt
		}
	}
	if doubt := d.Upset(); doubt.Grade > outside.Firm && (r.built || r.err != nil) && r.names != nil {
		s.Meet(doubt)
	}
	return r.err
}

// hidden returns the doubt of a name or a pattern, in any of the folders where it is sought.
func (e *entry) hidden(d *draft.Draft, name string, below bool) (doubt outside.Doubt) {
	if i := strings.IndexAny(name, "*?["); i >= 0 {
		name, below = filepath.Dir(name[:i+1]), true
	}
	if filepath.IsAbs(name) {
		return d.Hides(filepath.Clean(name), below)
	}
	dir, _ := filepath.Abs(e.track.w.batch.play.Dir) // without it, nothing is found
	for _, folder := range []string{e.track.w.dir, dir, filepath.Join(dir, "files"), filepath.Join(dir, "templates"), filepath.Join(dir, "vars")} {
		doubt = doubt.Or(d.Hides(filepath.Join(folder, name), below))
	}
	return doubt
}

// texts returns those in a value, at any depth.
func texts(v any) (all []string) {
	switch v := lang.Plain(v).(type) {
	case string:
		all = append(all, v)
	case []any:
		for _, item := range v {
			all = append(all, texts(item)...)
		}
	case value.Dict:
		for _, member := range v.All() {
			all = append(all, texts(member)...)
		}
	}
	return all
}
