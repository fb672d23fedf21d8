package install

import (
	"cmp"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/command/install/galaxy"
)

// A kind is one of the two things that Galaxy deals in.
type kind string

const (
	role       kind = "role"
	collection kind = "collection"
)

// A way is how a requirement's files are reached.
type way uint8

const (
	fromGalaxy way = iota
	fromGit
	fromURL // of an archive
	fromDisk
)

// A requirement asks for a role, or for one or more collections.
type requirement struct {
	kind kind
	way  way
	// name is what it is installed as. Only a collection from Galaxy has one in advance.
	name string
	// from is a name in Galaxy, an address or a path.
	from string
	// version is a range in Galaxy, or a branch, tag or commit in git. It may be empty.
	version string
	server  string // the only Galaxy server to ask, by name or address

	pos problem.Pos
	by  string // the role or collection that depends on it, if any
}

var collectionName = regexp.MustCompile(`^[A-Za-z_]\w*\.[A-Za-z_]\w*$`)

// origin is how the lock file and messages name where r comes from.
func (r requirement) origin() string {
	from := r.from
	if address, err := url.Parse(from); err == nil && address.Host != "" && address.Scheme != "ssh" {
		from = galaxy.Public(address)
	} else if err != nil && strings.Contains(from, "://") {
		from = from[strings.LastIndexByte(from, '@')+1:]
	}
	if r.way == fromGit {
		return "git+" + from
	}
	return from
}

// fault says which requirement err is about.
func (r requirement) fault(err error) error {
	if err == nil {
		return nil
	}
	subject := "the " + string(r.kind) + " " + cmp.Or(r.name, r.origin())
	if r.by != "" {
		subject += ", which " + r.by + " needs"
	}
	located := problem.At(r.pos, "%s: %w", subject, err)
	if p, ok := err.(*problem.Problem); ok && p.Pos == (problem.Pos{}) { //nolint:errorlint // a wrapper's words belong to the cause
		located = problem.At(r.pos, "%s: %w", subject, p.Cause)
		located.Remedy = p.Remedy
	}
	return located
}

// An entry is a requirement as a file spells it.
type entry struct{ name, source, version, kind string }

// roleLine reads "SOURCE[,VERSION[,NAME]]".
func roleLine(line string) entry {
	parts := append(strings.Split(line, ","), "", "")
	return entry{source: strings.TrimSpace(parts[0]), version: strings.TrimSpace(parts[1]), name: strings.TrimSpace(parts[2])}
}

// role tells from an entry where a role is. Paths start at dir.
func (e entry) role(dir string) (requirement, error) {
	r := requirement{kind: role, name: e.name, from: cmp.Or(e.source, e.name), version: e.version}
	scm := strings.ToLower(e.kind)
	for _, known := range []string{"git", "hg"} {
		if rest, ok := strings.CutPrefix(r.from, known+"+"); ok {
			scm, r.from = known, rest
		}
	}
	onGitHub := strings.HasPrefix(r.from, "https://github.com/") && !strings.HasSuffix(r.from, ".tar.gz")
	switch {
	case r.from == "":
		return r, problem.New("a role has neither name nor src").Fix("give one of them")
	case scm != "" && scm != "git":
		return r, problem.New("scm %s is not supported", scm).Fix("use git, an archive or a folder")
	case scm == "git" || onGitHub || strings.HasPrefix(r.from, "git@") || strings.HasSuffix(r.from, ".git"):
		r.way = fromGit
	case isWeb(r.from):
		r.way = fromURL
	case isPath(r.from, dir):
		r.way = fromDisk
	case !strings.Contains(r.from, "."):
		return r, problem.New("%q is not the name of a role in Galaxy", r.from).Fix("write it as OWNER.NAME, or give its src")
	}
	if r.name == "" || e.source == "" {
		r.name = strings.TrimSuffix(strings.TrimSuffix(path.Base(r.origin()), ".git"), ".tar.gz")
	}
	if r.name = path.Clean(r.name); !filepath.IsLocal(r.name) || r.name == "." {
		return r, problem.New("a role cannot be installed as %q", r.name).Fix("give it a name")
	}
	return r, nil
}

// collection tells from an entry where a collection is. Paths start at dir.
func (e entry) collection(dir string) (requirement, error) {
	r := requirement{kind: collection, from: cmp.Or(e.source, e.name), version: e.version}
	switch kind := strings.ToLower(e.kind); {
	case kind == "galaxy" || kind == "" && collectionName.MatchString(e.name):
		if !collectionName.MatchString(e.name) {
			return r, problem.New("%q is not the name of a collection", e.name).Fix("write it as NAMESPACE.NAME")
		}
		r.name, r.from, r.server = e.name, e.name, e.source
		_, err := parseRange(r.version)
		return r, err
	case kind == "git" || kind == "" && (strings.HasPrefix(r.from, "git+") || strings.HasPrefix(r.from, "git@")):
		from, ref, _ := strings.Cut(strings.TrimPrefix(r.from, "git+"), ",")
		if r.way, r.from, r.version = fromGit, from, cmp.Or(ref, r.version); r.version == "*" {
			r.version = ""
		}
	case kind == "url" || kind == "" && isWeb(r.from):
		r.way = fromURL
	case kind == "file" || kind == "dir" || kind == "subdirs" || kind == "" && isPath(r.from, dir):
		r.way = fromDisk
	case kind != "":
		return r, problem.New("a collection's type cannot be %q", e.kind).Fix("use galaxy, git, url, file, dir or subdirs")
	default:
		return r, problem.New("%q is neither a collection's name, an address nor a path", r.origin()).Fix("write a name as NAMESPACE.NAME, and its range under version")
	}
	return r, nil
}

func isWeb(from string) bool {
	return strings.HasPrefix(from, "https://") || strings.HasPrefix(from, "http://")
}

// isPath is true of what looks like one, and of an archive that is there.
func isPath(from, dir string) bool {
	if strings.Contains(from, "/") || from == "." {
		return true
	}
	info, err := os.Stat(filepath.Join(dir, from))
	return err == nil && info.Mode().IsRegular()
}

// onDisk returns the file or folder that a requirement names.
func onDisk(from, dir string) string {
	if from = strings.TrimPrefix(from, "file://"); filepath.IsAbs(from) {
		return from
	}
	return filepath.Join(dir, from)
}
