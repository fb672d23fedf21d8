package unarchive

import (
	"cmp"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A plan says how a destination differs from a stage.
type plan struct {
	unpack   bool
	changed  []string
	spared   []string       // newer than the archive's
	inTheWay []string       // BusyBox's unzip writes into a file that exists, and stops at a link
	subjects []string       // what gets the task's attributes, each directory before what it holds
	groups   map[string]int // the group that each set-group-id directory passes on
}

// add decides for the next members.
func (u *unarchive) add(p *plan, st *stage, members []member) error {
	for _, m := range members {
		if m.old.Kind == abi.Directory && m.old.LinkTarget != "" && !st.followsLinks && !strings.HasPrefix(m.old.Path+"/", files.Join(st.dest, "")) {
			return sdk.Errorf("the archive would write outside %s: %s is a link to %s", u.dest, m.Path, m.old.Path).
				Fix("remove the link, unpack into a directory that holds both, or give tar --keep-directory-symlink in extra_opts")
		}
		if m.old.Kind == abi.Directory && m.old.Mode&0o2000 != 0 {
			p.groups[cmp.Or(m.Path, ".")] = m.old.GID
		}
		differs := u.differs(p, st, m)
		spared := m.Kind != abi.Directory && m.old.Exists() && m.old.Kind != abi.Directory && st.keepNewer &&
			(m.old.Modified.After(m.Modified) || !st.zip && m.old.Modified.Equal(m.Modified))
		if spared {
			if differs {
				p.spared = append(p.spared, strings.Clone(m.Path))
			}
			if differs = false; st.zip {
				continue
			}
		}
		p.unpack = p.unpack || differs
		if st.zip && !st.gnu && !st.keepOld && len(st.options) == 0 && m.Kind != abi.Directory && (m.old.Kind == abi.Symlink || m.old.Kind == abi.File && differs) {
			p.inTheWay = append(p.inTheWay, files.Join(st.dest, m.Path))
		}
		if u.Any() && (st.holds(m.Entry) || st.tops[m.Path]) {
			path := files.Join(st.dest, m.Path)
			if m.old.Kind == abi.Directory {
				path = m.old.Path
			}
			change, err := u.Plan(m.old)
			if err != nil {
				return err
			}
			p.subjects, differs = append(p.subjects, strings.Clone(path)), differs || change.Needed()
		}
		if differs {
			p.changed = append(p.changed, strings.Clone(cmp.Or(m.Path, ".")))
		}
	}
	return nil
}

// differs reports whether unpacking would change m in what the task's attributes leave open.
func (u *unarchive) differs(p *plan, st *stage, m member) bool {
	old, directory := m.old, m.Kind == abi.Directory
	switch {
	case !old.Exists():
		return true
	case st.keepOld:
		return false
	case old.Kind != m.Kind, !directory && (old.Checksum != m.Checksum || old.LinkTarget != m.LinkTarget):
		return true
	case directory && (st.keepDirs || !st.holds(m.Entry) || old.LinkTarget != ""):
		return false
	case m.Kind == abi.File && st.dated(m.Entry) && old.Modified.Unix() != m.Modified.Unix():
		return true
	}
	inherited, passesOn := p.groups[files.Dir(m.Path)]
	owned := st.root && (!directory || !st.keepOwners)
	mode := 0o7777
	if directory && !st.root {
		mode &^= 0o2000 // it keeps the one that it inherits
	}
	inheritsGroup := (st.zip || st.keepOwners) && passesOn && old.GID == inherited
	return u.Mode == "" && (old.Mode^u.KeptMode(m.Entry))&mode != 0 ||
		owned && u.Owner == "" && old.UID != m.UID ||
		owned && u.Group == "" && old.GID != m.GID && !inheritsGroup
}
