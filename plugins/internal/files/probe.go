package files

import (
	"strconv"
	"strings"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A Node is what is known of a path. The fields after Entry are set only where
// the attributes asked for depend on them.
type Node struct {
	abi.Entry
	Umask               int
	Flags               string
	SELinux             bool
	Label, DefaultLabel Label
	fresh               bool
}

// Exists reports whether something is there.
func (n Node) Exists() bool { return n.Kind != abi.Absent }

// Fresh returns n as it will be just after it is made as kind.
func (n Node) Fresh(kind abi.FileKind) Node {
	mode := 0o666
	if kind == abi.Directory {
		mode = 0o777
	}
	n.Entry = abi.Entry{Path: n.Path, Kind: kind, Mode: mode &^ n.Umask, UID: -1, GID: -1}
	n.Flags, n.Label, n.fresh = "", Label{}, true
	return n
}

// A Probe observes one path, as part of a batch.
type Probe struct {
	abi.Stat
	more *abi.Exec // for what Stat does not tell; nil if none of it is needed
}

// Probe returns the observation of path that [Attrs.Plan] needs.
func (a *Attrs) Probe(path string, follow bool) *Probe {
	p := &Probe{Stat: abi.Stat{Path: path, Follow: follow}}
	script := ""
	if needsUmask(a.Mode) {
		script += `echo "umask $(umask)"` + "\n"
	}
	if a.Flags != "" {
		script += `echo "flags $(lsattr -d "$p")"` + "\n"
	}
	if a.Label != (Label{}) {
		script += `[ -e /sys/fs/selinux/enforce ] && echo "label $(stat -c %C "$p")" && echo "default $(matchpathcon -n "$p")"` + "\n"
	}
	if script != "" {
		resolve := ""
		if follow {
			resolve = `[ -L "$p" ] && p=$(readlink -f "$p")` + "\n"
		}
		p.more = &abi.Exec{Script: "p=" + sdk.Quote(Operand(path)) + "\n" + resolve + script}
	}
	return p
}

// Ops returns the operations of all the probes.
func Ops(probes ...*Probe) []abi.Op {
	ops := make([]abi.Op, 0, len(probes)+2)
	for _, p := range probes {
		ops = append(ops, &p.Stat)
		if p.more != nil {
			ops = append(ops, p.more)
		}
	}
	return ops
}

// Node returns what the probe found. If it followed a link, the node's Path is
// where that led.
func (p *Probe) Node() Node {
	n := Node{Entry: p.Entry}
	n.Path = p.Path
	if p.Follow && n.Resolved != "" {
		n.Path = n.Resolved
	}
	if p.more == nil {
		return n
	}
	for line := range strings.Lines(p.more.Stdout) {
		name, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		word, _, _ := strings.Cut(rest, " ")
		switch name {
		case "umask":
			umask, _ := strconv.ParseInt(word, 8, 32)
			n.Umask = int(umask)
		case "flags":
			n.Flags = strings.ReplaceAll(word, "-", "")
		case "label":
			n.SELinux = true
			copy(n.Label[:], strings.SplitN(word, ":", 4))
		case "default":
			copy(n.DefaultLabel[:], strings.SplitN(word, ":", 4))
		}
	}
	return n
}

// Settle gives path, which exists, the attributes asked for, and describes it in
// r. It is for a file that some program made: it takes a round trip of its own.
func (a *Attrs) Settle(h *sdk.Host, r *sdk.Result, path string) error {
	p := a.Probe(path, true)
	if err := h.Do(Ops(p)...); err != nil {
		return err
	}
	change, err := a.Plan(p.Node())
	if err == nil && change.Needed() {
		r.Changed = true
		if !h.Check {
			err = Apply(h, append(change.Ops(), &p.Stat)...)
		}
	}
	Describe(r, p.Entry)
	return err
}

// State names an entry's kind as the file action does.
func State(e abi.Entry) string {
	switch {
	case e.Kind == abi.Absent, e.Kind == abi.Directory, e.Kind == abi.Symlink:
		return string(e.Kind)
	case e.Links > 1:
		return "hard"
	}
	return "file"
}

// Describe sets the keys that a result has for the path it is about, if that exists.
func Describe(r *sdk.Result, e abi.Entry) {
	if e.Kind == abi.Absent || e.Kind == "" {
		return
	}
	r.Set("uid", e.UID)
	r.Set("gid", e.GID)
	r.Set("owner", nameOr(e.Owner, e.UID))
	r.Set("group", nameOr(e.Group, e.GID))
	r.Set("mode", Octal(e.Mode))
	r.Set("state", State(e))
	r.Set("size", e.Size)
}

func nameOr(name string, id int) string {
	if name == "" {
		return strconv.Itoa(id)
	}
	return name
}

// Dir returns all of path but its last name. Unlike path.Dir it leaves .. alone,
// whose meaning depends on the links before it.
func Dir(path string) string {
	i := strings.LastIndexByte(strings.TrimRight(path, "/"), '/')
	switch {
	case i > 0:
		return path[:i]
	case strings.HasPrefix(path, "/"):
		return "/"
	}
	return "."
}

// Base returns what follows the last slash in path.
func Base(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

// Join returns name as seen from dir.
func Join(dir, name string) string {
	switch {
	case dir == "" || strings.HasPrefix(name, "/"):
		return name
	case strings.HasSuffix(dir, "/"):
		return dir + name
	}
	return dir + "/" + name
}
