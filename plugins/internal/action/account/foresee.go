package account

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/foresee"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// This file lays a plan's accounts over those that the target has.

// The beginnings of the names of notes. Each note is an entry, or is empty if that is gone.
const userNote, groupNote, shadowNote = "user/", "group/", "shadow/"

// lostNote is left by a task whose effect on the accounts is not known.
const lostNote = "accounts"

// A table has entries by name. One that a plan removes is nil.
type table map[string]entry

// books are the account databases, or the part of them that a plan changes.
type books struct{ users, groups, shadows table }

// recall returns the entries that earlier tasks of the plan change.
func recall(h *sdk.Host) (books, error) {
	b := books{table{}, table{}, table{}}
	notes, err := foresee.Recall(h, userNote, groupNote, shadowNote, lostNote)
	if err != nil {
		return b, err
	}
	for prefix, t := range b.byNote() {
		for key, line := range notes {
			if name, ok := strings.CutPrefix(key, prefix); ok && line == "" {
				t[name] = nil
			} else if ok {
				t[name] = strings.Split(line, ":")
			}
		}
	}
	if why := notes[lostNote]; why != "" {
		return b, foresee.Unsure(h, why)
	}
	return b, foresee.Reads(h, "/etc/passwd", "/etc/group", "/etc/shadow")
}

func (b books) byNote() map[string]table {
	return map[string]table{userNote: b.users, groupNote: b.groups, shadowNote: b.shadows}
}

// over returns the entry that the plan leaves under name, of which the target has now.
func (t table) over(name string, now entry) entry {
	if e, noted := t[name]; noted {
		return e
	}
	return now
}

// entries returns those that exist, sorted by name.
func (t table) entries() (all []entry) {
	for _, name := range slices.Sorted(maps.Keys(t)) {
		if t[name] != nil {
			all = append(all, t[name])
		}
	}
	return all
}

// needIDs makes the task one that is known only at apply if an entry has no id yet, since
// programs are given ids and not names.
func needIDs(h *sdk.Host, entries ...entry) error {
	for _, e := range entries {
		if e != nil && (e.at(idColumn) == "" || len(e) > homeColumn && e.at(gidColumn) == "") {
			return foresee.Unsure(h, "the id that "+e.at(nameColumn)+" will get")
		}
	}
	return nil
}

// foresee returns the group as the plan leaves it, of which the target has now.
func (a *group) foresee(h *sdk.Host, now entry) (entry, error) {
	noted, err := recall(h)
	e := noted.groups.over(a.name, now)
	switch {
	case err != nil || e == nil || e.at(idColumn) != "":
		return e, err
	case a.gid.Set:
		return e, needIDs(h, e)
	}
	return e, foresee.Unknown(h, "gid")
}

// foresee is observe in a plan. No program is asked about a path, which may be a planned one.
func (a *user) foresee(h *sdk.Host) (person, error) {
	p, err := a.ask(h, "", "")
	if err != nil {
		return p, err
	}
	noted, err := recall(h)
	if err != nil {
		return p, err
	}
	p.passwd, p.shadow = noted.users.over(a.name, p.passwd), noted.shadows.over(a.name, p.shadow)
	p.groups = slices.DeleteFunc(p.groups, func(g entry) bool { return noted.groups.has(g.at(nameColumn)) })
	p.memberOf = slices.DeleteFunc(p.memberOf, noted.groups.has)
	for _, g := range noted.groups.entries() {
		if p.groups = append(p.groups, g); a.groups.Set && slices.Contains(g.members(), a.name) {
			p.memberOf = append(p.memberOf, g.at(nameColumn))
		}
	}
	if a.state == "absent" {
		return p, nil
	}
	if err := a.doubtIDs(h, p); err != nil {
		return p, err
	}
	return p, a.foreseeHome(h, &p)
}

func (t table) has(name string) bool {
	_, ok := t[name]
	return ok
}

// doubtIDs tells the plan what follows from ids that are not known yet.
func (a *user) doubtIDs(h *sdk.Host, p person) error {
	var compared []entry
	if a.group.Set {
		compared = append(compared, p.group(a.group.Value))
	}
	if p.passwd != nil && (p.passwd.at(idColumn) == "" || p.passwd.at(gidColumn) == "") {
		if a.uid.Set && p.passwd.at(idColumn) == "" || a.group.Set && p.passwd.at(gidColumn) == "" {
			compared = append(compared, p.passwd)
		}
		if err := foresee.Unknown(h, "uid", "group"); err != nil {
			return err
		}
	}
	return needIDs(h, compared...)
}

// foreseeHome finds the user's home and key as the plan leaves them.
func (a *user) foreseeHome(h *sdk.Host, p *person) error {
	home := abi.Stat{Path: cmp.Or(a.home.Value, p.passwd.at(homeColumn)), Follow: true}
	if home.Path == "" || p.passwd == nil {
		return nil
	}
	ops := []abi.Op{&home}
	key := abi.Stat{Path: a.key.path(), Follow: true}
	if !strings.HasPrefix(key.Path, "/") {
		key.Path = home.Path + "/" + key.Path
	}
	public := abi.Stat{Path: key.Path + ".pub", Follow: true}
	if a.key.wanted {
		ops, p.key.path = append(ops, &key, &public), key.Path
	}
	_ = h.Do(ops...) // as for the shell's test, a path that cannot be examined is not there
	if p.hasHome = exists(home); !exists(key) && !exists(public) {
		return nil
	}
	now, err := a.ask(h, "", key.Path)
	p.key = now.key
	p.key.exists = true
	return err
}

func exists(s abi.Stat) bool { return s.Err == nil && s.Entry.Kind != "" && s.Entry.Kind != abi.Absent }

// foresee is observe in a plan.
func (a *authorizedKey) foresee(h *sdk.Host, described *abi.Stat) (owner entry, keys files.Text, err error) {
	found, err := ask(h, `say passwd "$(lookup passwd "$1")"`, a.user)
	if err != nil {
		return nil, keys, err
	}
	noted, err := recall(h)
	if owner = noted.users.over(a.user, found.named("passwd", a.user)); err != nil || owner == nil {
		return nil, keys, err
	}
	file := abi.Stat{Path: a.file(owner), Follow: true}
	ops := []abi.Op{&file}
	if a.path.Value != "" {
		ops = append(ops, described)
	}
	if err = cmp.Or(needIDs(h, owner), h.Do(ops...)); err == nil && file.Entry.Kind == abi.File {
		keys, err = files.Look(h, file.Path)
	}
	return owner, files.OfLines(keys.Lines()), err
}

// intent is how a plan shows a step. It is empty for a program that a ledger does not know.
func (s step) intent() string {
	switch name, _, _ := strings.Cut(s.stdin, ":"); {
	case programs[s.argv[0]].run == nil:
		return ""
	case name != "":
		return sdk.Quote(s.argv...) + " with a new password for " + sdk.Quote(name)
	}
	return sdk.Quote(s.argv...)
}

// foretell tells the plan what steps, which it has recorded, would do.
func foretell(h *sdk.Host, steps []step) error {
	l, err := openLedger(h, steps)
	if err != nil {
		return err
	}
	for _, s := range steps {
		if s.argv == nil {
			l.lose("an edit of /etc/" + s.cell.database)
		} else if err := programs[s.argv[0]].take(l, s); err != nil {
			return err
		}
	}
	return l.tell()
}

func (e entry) members() []string {
	return tool.Lines(strings.ReplaceAll(e.at(membersColumn), ",", "\n"))
}
