package account

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/foresee"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// This file shows a plan what programs do to a user's home.

// owns returns the attributes of a path that is the user's.
func (e entry) owns(mode int) abi.Attrs {
	return abi.Attrs{Mode: &mode, Owner: e.at(idColumn), Group: e.at(gidColumn)}
}

// madePrivate is the effect of making a folder for the user alone, but not its parents.
func (e entry) madePrivate(h *sdk.Host, path string) (abi.Op, error) {
	parent := abi.Stat{Path: files.Dir(path), Follow: true}
	err := h.Do(&parent)
	if err == nil && parent.Entry.Kind != abi.Directory {
		err = sdk.Errorf("cannot make %s, since %s is no directory", path, parent.Path).Fix("make that first")
	}
	return &abi.Mkdir{Path: path, Attrs: e.owns(0o700)}, err
}

// keptPrivate is the effect of giving the folder at the end of a link to the user alone.
func (e entry) keptPrivate(_ *sdk.Host, path string) (abi.Op, error) { //nolint:unparam // it is a files.Effect
	return &abi.Change{Path: path, Follow: true, Attrs: e.owns(0o700)}, nil
}

// A newHome is a copy of a skeleton.
type newHome struct {
	path, skeleton string
	owner          abi.Attrs
	mode           int
}

// ops returns what makes the home, unless something is there.
func (n newHome) ops(h *sdk.Host) ([]abi.Op, error) {
	home, skeleton := abi.Stat{Path: n.path, Follow: true}, abi.Stat{Path: n.skeleton, Follow: true}
	if err := h.Do(&home, &skeleton); err != nil || exists(home) {
		return nil, err
	}
	list := abi.List{Path: n.skeleton}
	if skeleton.Entry.Kind == abi.Directory {
		if err := h.Do(&list); err != nil {
			return nil, err
		}
	}
	owned := func(mode int) abi.Attrs { return abi.Attrs{Mode: &mode, Owner: n.owner.Owner, Group: n.owner.Group} }
	ops := []abi.Op{&abi.Mkdir{Path: files.Dir(n.path)}, &abi.Mkdir{Path: n.path, Attrs: owned(n.mode)}}
	slices.SortFunc(list.Entries, func(a, b abi.Entry) int { return cmp.Compare(a.Path, b.Path) })
	for _, e := range list.Entries {
		switch path := files.Join(n.path, e.Path); {
		case e.Kind == abi.Directory:
			ops = append(ops, &abi.Mkdir{Path: path, Attrs: owned(e.Mode)})
		case e.Kind == abi.File:
			ops = append(ops, &abi.Write{Path: path, From: files.Join(n.skeleton, e.Path), Attrs: owned(e.Mode)})
		case e.Kind == abi.Symlink && !strings.HasPrefix(e.LinkTarget, n.skeleton): // useradd points such a link into the copy
			ops = append(ops, &abi.Link{Path: path, Target: e.LinkTarget}, &abi.Change{Path: path, Attrs: n.owner})
		default:
			ops = append(ops, &abi.Foresee{Implied: true, Touches: []string{path}})
		}
	}
	return ops, nil
}

// foretellHome shows a plan what the script makeHome does.
func foretellHome(h *sdk.Host, u entry, skeleton, umask string) error {
	if !h.Plan {
		return nil
	}
	s, err := readSettings(h)
	if err = cmp.Or(err, needIDs(h, u)); err != nil {
		return err
	}
	s["UMASK"] = "0" + cmp.Or(umask, s["UMASK"], "22")
	ops, err := newHome{u.at(homeColumn), skeleton, abi.Attrs{Owner: u.at(idColumn), Group: u.at(gidColumn)}, s.homeMode()}.ops(h)
	if err != nil {
		return err
	}
	return foresee.Tell(h, abi.Foresee{}, ops...)
}

// foretellKey shows a plan what the script makeKey does, but for the key itself.
func foretellKey(h *sdk.Host, u entry, path string) error {
	folder, err := u.madePrivate(h, files.Dir(path))
	if err = cmp.Or(needIDs(h, u), err); err != nil {
		return err
	}
	return foresee.Tell(h, abi.Foresee{Touches: words(path, path+".pub"), Unknown: words("ssh_fingerprint", "ssh_public_key")},
		folder, &abi.Write{Path: path, Attrs: u.owns(0o600)}, &abi.Write{Path: path + ".pub", Attrs: u.owns(0o644)})
}

// moveHome is usermod -m, which passes over a home that is missing.
func (l *ledger) moveHome(old, u entry) error {
	from, to := abi.Stat{Path: old.at(homeColumn), Follow: true}, abi.Stat{Path: u.at(homeColumn), Follow: true}
	if err := l.h.Do(&from, &to); err != nil {
		return err
	}
	switch {
	case exists(to):
		l.lose("whether usermod moves a home to " + to.Path + ", which exists")
	case exists(from):
		l.news.Touches = append(l.news.Touches, to.Path)
		l.implied = append(l.implied, &abi.Mkdir{Path: to.Path}, &abi.Remove{Path: from.Path})
	}
	return nil
}

// giveHome is what usermod does when a user's ids change: in a home that is the user's, the
// paths that had an old id get the new.
func (l *ledger) giveHome(old, u entry) error {
	home := abi.Stat{Path: u.at(homeColumn), Follow: true}
	if err := l.h.Do(&home); err != nil || !exists(home) || home.Entry.UID != old.number(idColumn) && home.Entry.UID != u.number(idColumn) {
		return err
	}
	const most = 1000 // beyond which a home is not worth following
	list := abi.List{Path: home.Path, Paged: true}
	if l.h.Do(&list) != nil || list.Rest != 0 || len(list.Entries) > most {
		l.news.Touches = append(l.news.Touches, home.Path)
		return nil
	}
	home.Entry.Path = ""
	for _, e := range append(list.Entries, home.Entry) {
		change := abi.Change{Path: cmp.Or(strings.TrimSuffix(files.Join(home.Path, e.Path), "/"), "/"), Follow: e.Path == ""}
		if e.UID == old.number(idColumn) && e.UID != u.number(idColumn) {
			change.Attrs.Owner = u.at(idColumn)
		}
		if e.GID == old.number(gidColumn) && e.GID != u.number(gidColumn) {
			change.Attrs.Group = u.at(gidColumn)
		}
		if change.Attrs != (abi.Attrs{}) {
			l.implied = append(l.implied, &change)
		}
	}
	return nil
}

// removeHome is userdel -r. Without -f it refuses a home that is another's too.
func (l *ledger) removeHome(u entry, force bool) error {
	home := abi.Stat{Path: u.at(homeColumn), Follow: true}
	if err := l.h.Do(&home); err != nil || !exists(home) {
		return err
	}
	if home.Entry.LinkTarget != "" || !force && (home.Entry.UID != u.number(idColumn) || len(l.users.holding(homeColumn, home.Path)) > 0) {
		l.lose("whether userdel agrees to remove " + home.Path)
	}
	l.implied = append(l.implied, &abi.Remove{Path: home.Path})
	return nil
}
