package files

import (
	"slices"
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

// IsFresh reports whether n came from [Node.Fresh].
func (n Node) IsFresh() bool { return n.fresh }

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
	survey *survey // nil if Stat tells all that is needed
	index  int
}

// A survey is one script that finds, for many paths, what Stat does not tell.
type survey struct {
	abi.Exec
	paths   int
	answers []Node
}

func newSurvey(script string, paths int) *survey {
	s := &survey{Exec: *Script(script), paths: paths}
	s.ReadOnly = true
	return s
}

// Probe returns the observation of path that [Attrs.Plan] needs.
func (a *Attrs) Probe(path string, follow bool) *Probe { return a.Probes(follow, path)[0] }

// Probes is [Attrs.Probe] for many paths, which share what work they can.
func (a *Attrs) Probes(follow bool, paths ...string) []*Probe {
	var shared *survey
	if script := a.surveyScript(follow, paths); script != "" {
		shared = newSurvey(script, len(paths))
		shared.Incidental = !a.surveysPaths()
	}
	probes := make([]*Probe, len(paths))
	for i, path := range paths {
		probes[i] = &Probe{abi.Stat{Path: path, Follow: follow}, shared, i}
	}
	return probes
}

// surveysPaths is false if the umask is all that a survey can be needed for.
func (a *Attrs) surveysPaths() bool { return a.Flags != "" || a.Label != (Label{}) }

func (a *Attrs) surveyScript(follow bool, paths []string) string {
	var script strings.Builder
	if needsUmask(a.Mode) {
		script.WriteString(`echo "umask $(umask)"` + "\n")
	}
	each := ""
	if a.Flags != "" {
		each += `set -- $(lsattr -d "$p"); echo "flags $1";`
	}
	if a.Label != (Label{}) {
		each += `[ -e /sys/fs/selinux/enforce ] && echo "label $(stat -c %C "$p")" && echo "default $(matchpathcon -n "$p")";`
	}
	if each != "" {
		if follow {
			each = `[ -L "$p" ] && p=$(readlink -f "$p");` + each
		}
		script.WriteString("set -f; for p in")
		for _, path := range paths {
			script.WriteString(" " + sdk.Quote(Operand(path)))
		}
		script.WriteString("; do " + each + " echo next; done")
	}
	return script.String()
}

func (s *survey) answer(index int) Node {
	if s.answers != nil {
		return s.answers[index]
	}
	var umask int64
	var n Node
	for line := range strings.Lines(s.Stdout) {
		switch name, text, _ := strings.Cut(strings.TrimSpace(line), " "); name {
		case "umask":
			umask, _ = strconv.ParseInt(text, 8, 32)
		case "flags":
			n.Flags = strings.ReplaceAll(text, "-", "")
		case "label":
			n.SELinux = true
			copy(n.Label[:], strings.SplitN(text, ":", 4))
		case "default":
			copy(n.DefaultLabel[:], strings.SplitN(text, ":", 4))
		case "next":
			s.answers, n = append(s.answers, n), Node{}
		}
	}
	s.answers = append(s.answers, make([]Node, max(0, s.paths-len(s.answers)))...)
	for i := range s.answers {
		s.answers[i].Umask = int(umask)
	}
	return s.answers[index]
}

// Ops returns the operations of the probes.
func Ops(probes ...*Probe) []abi.Op {
	ops := make([]abi.Op, 0, len(probes)+2)
	var surveys []abi.Op
	for _, p := range probes {
		ops = append(ops, &p.Stat)
		if p.survey != nil && !slices.Contains(surveys, abi.Op(&p.survey.Exec)) {
			surveys = append(surveys, &p.survey.Exec)
		}
	}
	return append(ops, surveys...)
}

// Node returns what the probe found. If it followed a link, the node's Path is
// where that led.
func (p *Probe) Node() Node {
	var n Node
	if p.survey != nil {
		n = p.survey.answer(p.index)
	}
	n.Entry = p.Entry
	n.Path = p.Path
	if p.Follow && n.Resolved != "" {
		n.Path = n.Resolved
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
	return a.Adjust(h, r, p.Node())
}

// Adjust is [Attrs.Settle] for a path that has been observed.
func (a *Attrs) Adjust(h *sdk.Host, r *sdk.Result, n Node) error {
	after := abi.Stat{Path: n.Path, Entry: n.Entry}
	change, err := a.Plan(n)
	if err == nil && change.Needed() {
		r.Changed = true
		err = Apply(h, append(change.Ops(), &after)...)
	}
	Describe(r, after.Entry)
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

// Describe sets the keys that a result has for the path it is about, if that exists
// and is no link to nowhere.
func Describe(r *sdk.Result, e abi.Entry) {
	if e.Kind == abi.Absent || e.Kind == "" || e.Kind == abi.Symlink && e.Access == 0 {
		return
	}
	r.Set("uid", e.UID)
	r.Set("gid", e.GID)
	r.Set("owner", nameOr(e.Owner, e.UID))
	r.Set("group", nameOr(e.Group, e.GID))
	r.Set("mode", Octal(e.Mode))
	r.Set("state", State(e))
	r.Set("size", e.Size)
	if e.Context != "" {
		r.Set("secontext", e.Context)
	}
}

func nameOr(name string, id int) string {
	if name == "" {
		return strconv.Itoa(id)
	}
	return name
}

// Complete adds to nodes that came from a listing the flags and labels that
// [Attrs.Plan] needs. It takes a round trip only if those are asked for.
func (a *Attrs) Complete(h *sdk.Host, nodes []Node) ([]Node, error) {
	if !a.surveysPaths() || len(nodes) == 0 {
		return nodes, nil
	}
	paths := make([]string, len(nodes))
	for i, n := range nodes {
		paths[i] = n.Path
	}
	s := newSurvey(a.surveyScript(false, paths), len(paths))
	err := h.Do(&s.Exec)
	for i, n := range nodes {
		nodes[i] = s.answer(i)
		nodes[i].Entry = n.Entry
	}
	return nodes, err
}
