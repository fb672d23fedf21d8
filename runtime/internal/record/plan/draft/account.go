package draft

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// An account is what has been learnt of the real machine, as one of its users.
type account struct {
	mu      sync.Mutex
	entries map[string]found // by path, without following it
	owners  map[ownerKey]owner
	self    *self
}

type found struct {
	abi.Entry
	err error
}

// A self is who a target acts as.
type self struct {
	user, group owner
	groups      []int
	umask       int
	dir         string // the current one
}

// An owner is a user or a group. Its id is -1 if that is not known yet.
type owner struct {
	name   string
	id     int
	exists bool
}

type ownerKey struct{ database, nameOrID string }

// The databases of owners, as getent calls them.
const (
	users  = "passwd"
	groups = "group"
)

var notePrefix = map[string]string{users: "user/", groups: "group/"}

func (a *account) forget() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.entries, a.owners = nil, nil
}

func recall[K comparable, V any](a *account, m *map[K]V, key K) (v V, ok bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	v, ok = (*m)[key]
	return v, ok
}

func remember[K comparable, V any](a *account, m *map[K]V, key K, v V) {
	a.mu.Lock()
	defer a.mu.Unlock()
	put(m, key, v)
}

// lines returns what a script that only looks prints.
func (d *Draft) lines(ctx context.Context, script string, args ...string) ([]string, error) {
	var out strings.Builder
	run := &transport.Exec{Stdout: &out, Stderr: new(strings.Builder)}
	run.Argv, run.ReadOnly, run.Utility = append([]string{"/bin/sh", "-c", script, "sh"}, args...), true, true
	if err := d.ask(ctx, run); err != nil {
		return nil, err
	}
	return strings.Split(out.String(), "\n"), run.Err
}

func (d *Draft) self(ctx context.Context) (*self, error) {
	d.as.mu.Lock()
	s := d.as.self
	d.as.mu.Unlock()
	if s != nil {
		return s, nil
	}
	said, err := d.lines(ctx, `umask; for o in -u -un -g -gn -G; do echo "$(id $o 2>/dev/null)"; done; pwd -P`)
	if err != nil {
		return nil, err
	}
	said = append(said, make([]string, 7)...)
	umask, err := strconv.ParseInt(said[0], 8, 32)
	if err != nil {
		return nil, fmt.Errorf("the target's shell gives %q as its umask", said[0])
	}
	s = &self{user: owner{said[2], number(said[1]), true}, group: owner{said[4], number(said[3]), true}, umask: int(umask), dir: said[6]}
	for id := range strings.FieldsSeq(said[5]) {
		s.groups = append(s.groups, number(id))
	}
	d.as.mu.Lock()
	defer d.as.mu.Unlock()
	d.as.self = s
	return s, nil
}

func number(text string) int {
	if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	return -1
}

// ownerIn reads a line of passwd or group.
func ownerIn(line string) owner {
	fields := append(strings.Split(line, ":"), "", "")
	return owner{fields[0], number(fields[2]), line != ""}
}

// owner finds a user or a group by its name or number, among the planned ones first. A number needs no account.
func (d *Draft) owner(ctx context.Context, database, nameOrID string) (owner, error) {
	id := number(nameOrID)
	if n, ok := d.layer.note(notePrefix[database] + nameOrID); ok && id < 0 {
		d.doubt(n.doubt)
		return ownerIn(n.text), nil
	}
	key := ownerKey{database, nameOrID}
	o, ok := recall(d.as, &d.as.owners, key)
	if !ok {
		said, err := d.lines(ctx, `getent "$1" -- "$2" 2>/dev/null || K=$2 awk -F: '$1 == ENVIRON["K"] || $3 == ENVIRON["K"]' "/etc/$1"`, database, nameOrID)
		if err != nil {
			return o, err
		}
		o = ownerIn(said[0])
		remember(d.as, &d.as.owners, key, o)
	}
	if id >= 0 {
		return owner{d.nameOf(database, id, o.name), id, true}, nil
	}
	return o, nil
}

// nameOf returns the name that a number will have, given the one that it has on the real machine.
func (d *Draft) nameOf(database string, id int, name string) string {
	if id < 0 {
		return name
	}
	prefix := notePrefix[database]
	n, noted := d.layer.note(prefix + name)
	if named := name != "" && name != strconv.Itoa(id); named && (!noted || ownerIn(n.text).id == id) {
		return name
	}
	notes := merged(d.layer, func(l *layer) map[string]note { return l.notes })
	for _, key := range slices.Sorted(maps.Keys(notes)) {
		if o := ownerIn(notes[key].text); strings.HasPrefix(key, prefix) && o.id == id {
			return o.name
		}
	}
	if noted {
		return ""
	}
	return name
}

// access returns what the user may do to a path whose attributes are planned.
func (s *self) access(e *abi.Entry) int {
	switch {
	case s.user.id == 0 && (e.Kind == abi.Directory || e.Mode&0o111 != 0):
		return 7
	case s.user.id == 0:
		return 6
	case e.UID == s.user.id:
		return e.Mode >> 6 & 7
	case slices.Contains(s.groups, e.GID):
		return e.Mode >> 3 & 7
	}
	return e.Mode & 7
}
