package draft

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"path"
	"strings"

	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/sdk/abi"
)

// A layer is some planned changes, over those under it. Like a file system it keeps names
// apart from what they stand for, so hard links and folders that are made anew come out right.
type layer struct {
	under  *layer
	names  map[ident]map[string]*node // by their folder
	inodes map[ident]abi.Entry        // the attributes of files, real or planned
	notes  map[string]note
	murk   map[string]murk // by path
	// changed has the paths that are, and as false the folders above them.
	changed map[string]bool
	upset   Upset
	// program is a recorded one, whose effects no look at the real machine shows.
	program string
}

type ident struct{ device, inode uint64 }

func identOf(e *abi.Entry) ident { return ident{e.Device, e.Inode} }

// A node is what a planned name stands for. That of a removed one is Absent, and keeps its inode.
type node struct {
	abi.Entry
	content content // of a file
}

type note struct {
	text  string
	doubt outside.Doubt
}

// A murk says that a path may not be as the draft shows it.
type murk struct {
	outside.Doubt
	below bool // nor may what it holds
}

// An Upset is a step whose effects are not known.
type Upset struct {
	Reach Reach
	By    string
}

// A Reach is what an [Upset] is taken to have changed. Each includes those before it.
type Reach uint8

// The reaches.
const (
	// Nothing is that of a command which says that it changes nothing. It still excuses a failure.
	Nothing Reach = iota + 1
	// Surroundings are all but the files that exist: missing paths, listings, and what programs say.
	Surroundings
	// Contents are those of files too, which the scripts of packages edit.
	Contents
)

func (l *layer) all(yield func(*layer) bool) {
	for l != nil && yield(l) {
		l = l.under
	}
}

func find[T any](l *layer, get func(*layer) (T, bool)) (v T, ok bool) {
	for l := range l.all {
		if v, ok = get(l); ok {
			break
		}
	}
	return v, ok
}

func (l *layer) named(folder ident, name string) *node {
	n, _ := find(l, func(l *layer) (*node, bool) { n, ok := l.names[folder][name]; return n, ok })
	return n
}

func (l *layer) inode(id ident) (abi.Entry, bool) {
	return find(l, func(l *layer) (abi.Entry, bool) { e, ok := l.inodes[id]; return e, ok })
}

func (l *layer) note(name string) (note, bool) {
	return find(l, func(l *layer) (note, bool) { n, ok := l.notes[name]; return n, ok })
}

// merged returns a map of all the layers, in which the upper ones win.
func merged[V any](l *layer, of func(*layer) map[string]V) map[string]V {
	if l == nil {
		return map[string]V{}
	}
	all := merged(l.under, of)
	maps.Copy(all, of(l))
	return all
}

func (l *layer) children(folder ident) map[string]*node {
	return merged(l, func(l *layer) map[string]*node { return l.names[folder] })
}

// paths yields those that are planned, some perhaps twice.
func (l *layer) paths(yield func(string) bool) {
	for l := range l.all {
		for path := range l.outcomes() {
			if !yield(path) {
				return
			}
		}
	}
}

// outcomes yields the paths of this layer alone, each with a text that tells its state.
func (l *layer) outcomes() iter.Seq2[string, string] {
	return func(yield func(path, outcome string) bool) {
		states := map[string]string{}
		for _, names := range l.names {
			for _, n := range names {
				states[n.Path] = fmt.Sprint(n.Kind, n.content.sha1, n.LinkTarget)
			}
		}
		for _, e := range l.inodes {
			states[e.Path] += fmt.Sprint(" ", e.Mode, e.Owner, e.UID, e.Group, e.GID)
		}
		maps.All(states)(yield)
	}
}

// changes reports whether a path is changed, and whether it or anything in it is.
func (l *layer) changes(path string) (itself, within bool) {
	for l := range l.all {
		own, some := l.changed[path]
		itself, within = itself || own, within || some
	}
	return itself, within
}

// bare reports whether no file is planned, so that every look may go to the real machine.
func (l *layer) bare() bool {
	_, some := find(l, func(l *layer) (bool, bool) { return true, l.names != nil || l.inodes != nil || l.notes != nil })
	return !some
}

func (l *layer) worstUpset() (worst Upset) {
	for l := range l.all {
		if l.upset.Reach > worst.Reach {
			worst = l.upset
		}
	}
	return worst
}

func (l *layer) earlierProgram() string {
	program, _ := find(l.under, func(l *layer) (string, bool) { return l.program, l.program != "" })
	return program
}

func (l *layer) cloud(path string, m murk) {
	old := l.murk[path]
	put(&l.murk, path, murk{old.Or(m.Doubt), old.below || m.below})
}

// doubtAt returns the doubt that earlier actions have left on a path.
func (l *layer) doubtAt(name string) (d outside.Doubt) {
	for l := range l.under.all {
		for at := name; l.murk != nil; at = path.Dir(at) {
			if m := l.murk[at]; m.below || at == name {
				d = d.Or(m.Doubt)
			}
			if at == path.Dir(at) {
				break
			}
		}
	}
	return d
}

// doubtOf returns that of the first murky path that matches.
func (l *layer) doubtOf(matches func(path string) bool) (d outside.Doubt) {
	var first string
	for l := range l.under.all {
		for path, m := range l.murk {
			if (m.Grade > d.Grade || m.Grade == d.Grade && path < first) && matches(path) {
				d, first = m.Doubt, path
			}
		}
	}
	return d
}

// within reports whether path is dir, or below it.
func within(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, "/"))
	return ok && (rest == "" || rest[0] == '/')
}

// absorb takes in the layer above l.
func (l *layer) absorb(upper *layer) {
	for folder, names := range upper.names {
		if l.names[folder] == nil {
			put(&l.names, folder, map[string]*node{})
		}
		maps.Copy(l.names[folder], names)
	}
	for id, e := range upper.inodes {
		put(&l.inodes, id, e)
	}
	for name, n := range upper.notes {
		put(&l.notes, name, n)
	}
	for path, itself := range upper.changed {
		put(&l.changed, path, itself || l.changed[path])
	}
	for path, m := range upper.murk {
		l.cloud(path, m)
	}
	if upper.upset.Reach >= l.upset.Reach { // of two alike, the later is the likelier cause
		l.upset = upper.upset
	}
	l.program = cmp.Or(l.program, upper.program)
}
