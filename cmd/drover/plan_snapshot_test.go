package main

import (
	"archive/tar"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// A snapshot has what is at each path. Hard links share a node.
type snapshot map[string]*node

type node struct {
	kind              byte   // as in tar
	mode, owner, text string // the text of a link is its target
	modified          time.Time
}

// machineState writes down what of a seed's is in no file, or in one that holds a date.
const machineState = `{
	cut -d: -f1,2,4- /etc/shadow; crontab -u daemon -l
	uname -n; readlink /etc/localtime; sysctl net.ipv4.ip_default_ttl; dpkg --get-selections less; debconf-show %[1]s | sort; ls /etc/rc2.d
	for unit in web db job; do systemctl is-active %[1]s$unit; systemctl is-enabled %[1]s$unit; done
} >/run/state 2>/dev/null; touch -d @0 /run/state
set -- /run/state /etc/passwd /etc/group /etc/systemd/system $(ls -d /home/%[1]s[a-z]* /lib/systemd/system/%[1]s[a-z]* 2>/dev/null)
`

var backupName = regexp.MustCompile(`\.\d+\.\d{4}-\d\d-\d\d@[\d:]+~$`)

func (w twin) snapshot() snapshot {
	script := `tar -cP --format=posix -f - "$@" ` + w.root
	if w.machine {
		script = fmt.Sprintf(machineState, w.prefix) + script
	}
	s, archive := snapshot{}, tar.NewReader(bytes.NewReader(w.sh(script)))
	relative := func(name string) string { return string(w.relative([]byte(name))) }
	for {
		h, err := archive.Next()
		if err != nil {
			if !errors.Is(err, io.EOF) {
				w.t.Error(err)
			}
			return s
		}
		text, _ := io.ReadAll(archive) // Next reports a damaged archive
		name := path.Clean(relative(h.Name))
		owner := cmp.Or(h.Uname, strconv.Itoa(h.Uid)) + ":" + cmp.Or(h.Gname, strconv.Itoa(h.Gid))
		n := &node{h.Typeflag, fmt.Sprintf("%04o", h.Mode&0o7777), owner, relative(string(text) + h.Linkname), h.ModTime}
		switch {
		case h.Typeflag == tar.TypeLink:
			n = s[n.text]
		case strings.HasPrefix(path.Base(name), "id_"):
			n.text = "a random key"
		}
		s[name] = n
	}
}

func (s snapshot) below(root string) snapshot {
	part := maps.Clone(s)
	maps.DeleteFunc(part, func(name string, _ *node) bool { return name != root && !strings.HasPrefix(name, root+"/") })
	return part
}

// differences describes the paths at which two snapshots differ. Only an exact comparison
// covers times, and backups, whose names hold one.
func (s snapshot) differences(other snapshot, exact bool) (found []string) {
	describe := func(n *node) string {
		switch {
		case n == nil:
			return "nothing"
		case exact:
			return fmt.Sprintf("%c %s %s %s", n.kind, n.mode, n.owner, n.modified)
		}
		return fmt.Sprintf("%c %s %s", n.kind, n.mode, n.owner)
	}
	all := maps.Clone(s)
	maps.Copy(all, other)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		switch a, b := s[name], other[name]; {
		case !exact && backupName.MatchString(name):
		case describe(a) != describe(b):
			found = append(found, fmt.Sprintf("%s: %s, and then %s", name, describe(a), describe(b)))
		case a.text != b.text:
			x, y := strings.SplitAfter(a.text, "\n"), strings.SplitAfter(b.text, "\n")
			for len(x) > 1 && len(y) > 1 && x[0] == y[0] {
				x, y = x[1:], y[1:]
			}
			found = append(found, fmt.Sprintf("%s: the line %q, and then %q", name, x[0], y[0]))
		}
	}
	return found
}

// resolve follows the links in name, and with whole the last too.
func (s snapshot) resolve(name string, whole bool) string { return s.follow(name, whole, 8) }

func (s snapshot) follow(name string, whole bool, links int) string {
	if name = path.Clean(name); name == "/" || links == 0 {
		return name
	}
	name = path.Join(s.follow(path.Dir(name), true, links), path.Base(name))
	if n := s[name]; whole && n != nil && n.kind == tar.TypeSymlink {
		if path.IsAbs(n.text) {
			return s.follow(n.text, true, links-1)
		}
		return s.follow(path.Join(path.Dir(name), n.text), true, links-1)
	}
	return name
}

// after returns what is below the root once a review's changes are made to s, as a reviewer
// would read them. What is [untold] is taken from outcome.
func (s snapshot) after(t *testing.T, r review, outcome snapshot) snapshot {
	copies, next := map[*node]*node{}, snapshot{}
	for name, n := range s.below(rootMark) {
		copies[n] = cmp.Or(copies[n], new(*n))
		next[name] = copies[n]
	}
	for _, step := range r.Steps {
		for _, c := range step.Changes {
			if err := next.change(c); err != nil {
				t.Errorf("%s: cannot %s %s: %v", step.Task, c.What, c.Path, err)
			}
		}
	}
	for name, n := range next {
		if found := outcome[name]; found != nil && n.owner == untold {
			n.owner = found.owner
		}
		if found := outcome[name]; found != nil && n.text == untold {
			n.text = found.text
		}
	}
	return next.below(rootMark)
}

func (s snapshot) change(c plannedChange) error {
	if words := strings.Fields(c.Path); c.What == "run" {
		s.run(words[0], words[1:])
		return nil
	} else if !strings.HasPrefix(c.Path, rootMark) {
		return nil
	}
	name := s.resolve(c.Path, false)
	old := s[name]
	mode, owner, _ := strings.Cut(c.After, " ")
	switch c.What {
	case "mkdir":
		s[name] = &node{kind: tar.TypeDir, mode: mode, owner: owner}
	case "create":
		s[name] = &node{kind: tar.TypeReg, mode: mode, owner: owner}
		return s[name].patch(c)
	case "link":
		if target, hard := strings.CutSuffix(c.After, " (hard)"); hard {
			s[name] = s[s.resolve(target, false)]
		} else {
			s[name] = &node{kind: tar.TypeSymlink, mode: "0777", owner: s.newOwner(name), text: target}
		}
	case "remove":
		for below := range s.below(name) {
			delete(s, below)
		}
	case "edit", "mode", "owner":
		if old == nil {
			return errors.New("nothing is there")
		}
		switch c.What {
		case "mode":
			old.mode = c.After
		case "owner":
			old.owner = c.After
		default:
			s[name] = new(*old) // which parts it from its hard links
			return s[name].patch(c)
		}
	}
	return nil
}

// newOwner returns the owner and group of a new path.
func (s snapshot) newOwner(name string) string {
	user, group, _ := strings.Cut(s[rootMark].owner, ":")
	if parent := s[path.Dir(name)]; parent != nil && parent.mode[0] == '2' {
		_, group, _ = strings.Cut(parent.owner, ":")
	}
	return user + ":" + group
}

// untold is a text whose diff is withheld, or an owner whose ids may have other names by now.
const untold = "?"

var nameless = regexp.MustCompile(`\b\d`)

// run does to files what a program does.
func (s snapshot) run(program string, args []string) {
	switch name := s.resolve(path.Join("/", args[len(args)-1]), false); {
	case program == "touch" && len(args) == 1 && s[path.Dir(name)] != nil && s[path.Dir(name)].kind == tar.TypeDir:
		s[name] = &node{kind: tar.TypeReg, mode: "0644", owner: s.newOwner(name)}
	case program == "rm", program == "rmdir" && len(s.below(name)) == 1:
		delete(s, name)
	}
	frees := program == "userdel" || program == "groupmod" || program == "usermod" && args[0] == "-u"
	for _, n := range s {
		if frees && strings.ContainsAny(n.owner, "0123456789") || strings.HasSuffix(program, "add") && nameless.MatchString(n.owner) {
			n.owner = untold
		}
	}
}

// patch applies the hunks of a unified diff.
func (n *node) patch(c plannedChange) error {
	if c.Withheld != "" || n.text == untold {
		n.text = untold
		return nil
	}
	old, at, last := slices.Collect(strings.Lines(n.text)), 0, byte(0)
	var text string
	for line := range strings.Lines(strings.TrimSuffix(c.Diff, "\n") + "\n") {
		switch sign := line[0]; sign {
		case '@':
			var first int
			if _, err := fmt.Sscanf(line, "@@ -%d", &first); err != nil || first-1 > len(old) {
				return fmt.Errorf("%q is no hunk of it", line)
			}
			for ; at < first-1; at++ {
				text += old[at]
			}
		case ' ', '-':
			if at == len(old) || strings.TrimSuffix(old[at], "\n") != line[1:len(line)-1] {
				return fmt.Errorf("it has no line %q", line[1:])
			}
			if at++; sign == ' ' {
				text += line[1:]
			}
		case '+':
			text += line[1:]
		case '\\': // no newline at its end
			if last != '-' {
				text = strings.TrimSuffix(text, "\n")
			}
		}
		last = line[0]
	}
	n.text = text + strings.Join(old[at:], "")
	return nil
}
