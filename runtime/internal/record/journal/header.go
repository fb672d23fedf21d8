package journal

import (
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// describe fills in what the process knows of itself.
func (h *Header) describe(started time.Time) {
	h.Version, h.Started, h.Boot = version, started, bootID()
	h.Options = h.optionNames()
	h.User = strconv.Itoa(os.Getuid())
	if u, err := user.Current(); err == nil {
		h.User = u.Username
	}
	h.Machine, _ = os.Hostname()
	h.Dir, _ = os.Getwd()
	project := h.Dir
	if h.Command == "run" && len(h.Operands) > 0 {
		project, _ = filepath.Abs(filepath.Dir(h.Operands[0]))
	}
	h.Commit = gitCommit(project)
}

func (h *Header) optionNames() (names []string) {
	for _, f := range h.Flags {
		names = append(names, f.Name)
	}
	return names
}

// contents returns a small file's text, or "" if it cannot be read.
func contents(path ...string) string {
	data, _ := os.ReadFile(filepath.Join(path...))
	return strings.TrimSpace(string(data))
}

// gitCommit returns the commit that is checked out around dir, or "". It reads
// git's files, since starting git would take longer than an empty run.
func gitCommit(dir string) string {
	within := func(base, path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(base, path)
	}
	for ; ; dir = filepath.Dir(dir) {
		git := filepath.Join(dir, ".git")
		if linked, ok := strings.CutPrefix(contents(git), "gitdir: "); ok {
			git = within(dir, linked)
		}
		head := contents(git, "HEAD")
		if ref, ok := strings.CutPrefix(head, "ref: "); ok {
			return gitRef(within(git, contents(git, "commondir")), ref)
		}
		if head != "" || dir == filepath.Dir(dir) {
			return head
		}
	}
}

func gitRef(git, ref string) string {
	if commit := contents(git, ref); commit != "" {
		return commit
	}
	for packed := range strings.SplitSeq(contents(git, "packed-refs"), "\n") {
		if commit, ok := strings.CutSuffix(packed, " "+ref); ok {
			return commit
		}
	}
	return ""
}
