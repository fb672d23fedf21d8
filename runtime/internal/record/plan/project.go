package plan

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drover-run/drover/runtime/internal/load/source"
)

// This file knows a project's files again, by marks that leave their secrets out.

// A projectFile is one that a plan rests on.
type projectFile struct {
	Mark  string `json:"mark"`
	Depth depth  `json:"depth,omitzero"`
	// Hidden are the lines where a task with no_log begins, or a variable that one reads.
	Hidden []int `json:"hidden,omitzero"`
}

// A depth is how closely a file is known.
type depth uint8

const (
	byText   depth = iota
	byLength       // by its text too, unless that is short enough to guess
	bySize
)

// Limits on what is read to mark a file. A larger one is known by its size.
const (
	maxMarked = 16 << 20
	maxMasked = 1 << 20
)

// folders are those of a role or beside a playbook. Tasks that the plan could not reach may read anything in them.
var folders = map[string]depth{
	"tasks": byText, "handlers": byText, "templates": byText, "vars": byLength, "files": bySize,
	"library": byText, "module_utils": byText, "action_plugins": byText, "filter_plugins": byText, "lookup_plugins": byText,
}

// projectFiles lists the files by their portable names, without their marks.
func (w *planner) projectFiles() map[string]projectFile {
	files := map[string]projectFile{}
	add := func(root string, d depth) {
		_ = filepath.WalkDir(root, func(path string, e fs.DirEntry, err error) error { // what cannot be read is no part of the run
			switch {
			case err != nil:
			case path != root && (e.Name()[0] == '.' || e.Name() == "__pycache__") && e.IsDir():
				return fs.SkipDir
			case !e.IsDir() && (path == root || e.Name()[0] != '.'):
				files[w.portable(path)] = projectFile{Depth: d}
			}
			return nil
		})
	}
	s, parsed, bases := w.project.Settings, w.project.Reader.Parsed(), map[string]bool{}
	for play := range w.atlas.plays {
		bases[play.Dir] = true
	}
	for _, path := range parsed {
		if dir := filepath.Dir(path); slices.Contains([]string{"tasks", "handlers", "meta"}, filepath.Base(dir)) {
			bases[filepath.Dir(dir)] = true
		}
	}
	for base := range bases {
		for name, d := range folders {
			add(filepath.Join(base, name), d)
		}
	}
	for _, path := range s.Inventory {
		add(path, byText)
	}
	for _, path := range []string{s.File, s.AnsibleFile} {
		if name := w.portable(path); path != "" && filepath.IsLocal(name) && name[0] != '~' {
			add(path, byText)
		}
	}
	for _, d := range []depth{byText, byLength} { // of two that overlap, the more careful wins
		for path, asked := range w.confided.sources {
			if asked == d {
				add(path, d)
			}
		}
	}
	for _, path := range parsed {
		if source.Lasting(path) {
			files[w.portable(path)] = projectFile{}
		}
	}
	for pos := range w.confided.places {
		if f, ok := files[w.portable(pos.File)]; ok {
			f.Hidden = append(f.Hidden, pos.Line)
			slices.Sort(f.Hidden)
			files[w.portable(pos.File)] = f
		}
	}
	return files
}

// local undoes [atlas.portable].
func (a *atlas) local(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(a.home, rest)
	}
	return name
}

// read returns the mark that the file at path has now, which is "" if it is gone, and the text that went into it.
func (f projectFile) read(id, path string) (sum, text string) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", ""
	case !info.Mode().IsRegular() || f.Depth != byText && info.Size() < short:
		return "present", ""
	case f.Depth == bySize || info.Size() > maxMarked:
		return mark(id, info.Size()), ""
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return "unreadable", ""
	}
	if len(data) > maxMasked || bytes.IndexByte(data, 0) >= 0 {
		return mark(id, string(data)), ""
	}
	lines := strings.Split(string(source.Clean(data)), "\n")
	hidden := make([]bool, len(lines))
	for _, line := range f.Hidden {
		if line < 1 { // the place is not known
			return "present", ""
		}
		for i := line - 1; i < len(lines) && (i == line-1 || continues(lines[line-1], lines[i], source.IsTOML(path))); i++ {
			hidden[i] = true
		}
	}
	for i := range lines {
		if hidden[i] {
			lines[i] = ""
		}
	}
	text = mask{}.text(strings.Join(lines, "\n"))
	return mark(id, text), text
}

// continues reports whether a line is still part of the task or the variable that begins with first.
func continues(first, line string, toml bool) bool {
	bare := strings.TrimLeft(line, " \t")
	deeper := len(line) - len(bare) - (len(first) - len(strings.TrimLeft(first, " \t")))
	switch first = strings.TrimSpace(first); {
	case bare == "" || bare[0] == '#' || deeper > 0:
		return true
	case toml:
		return !strings.HasPrefix(bare, "[[") && (strings.HasPrefix(first, "[") || !strings.Contains(bare, " = "))
	}
	return deeper == 0 && strings.HasPrefix(bare, "- ") && !strings.HasPrefix(first, "- ")
}
