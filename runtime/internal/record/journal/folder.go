package journal

import (
	"bufio"
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/seal"
)

// A Folder holds journals, one file for each run.
type Folder struct {
	Path string
	Keys *seal.Keys
}

const extension = ".jsonl"

// Locate returns the folder that the settings choose.
func Locate(s *config.Settings) (Folder, error) {
	if s.JournalDir != "" {
		return Folder{s.JournalDir, seal.From(s)}, nil
	}
	state := config.StateHome()
	if state == "" {
		return Folder{}, problem.New("there is no folder for journals, since HOME is not set").Fix("set XDG_STATE_HOME or DROVER_JOURNAL_DIR")
	}
	return Folder{filepath.Join(state, "drover", "runs"), seal.From(s)}, nil
}

func (f Folder) path(id string) string { return filepath.Join(f.Path, id+extension) }

// ids returns the runs' IDs, oldest first.
func (f Folder) ids() ([]string, error) {
	entries, err := os.ReadDir(f.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, problem.New("cannot list the journals: %w", err)
	}
	var ids []string
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), extension); ok && isID(id) {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// idLayout is an ID: when the run began, in UTC, with a dash for the point.
const idLayout = "20060102-150405.000000"

func isID(text string) bool {
	return len(text) == len(idLayout) && strings.Trim(text, "0123456789-") == ""
}

// find returns the ID that "last", an ID or the end of one stands for.
func (f Folder) find(name string) (string, error) {
	ids, err := f.ids()
	switch {
	case err != nil:
		return "", err
	case len(ids) == 0:
		return "", problem.New("no run has a journal in %s", f.Path).Fix("drover run writes one, unless the setting journal is off")
	case name == "last":
		return ids[len(ids)-1], nil
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return !strings.HasSuffix(id, name) })
	switch len(ids) {
	case 0:
		return "", problem.New("there is no run %q in %s", name, f.Path).Fix(`give "last", or an ID that drover runs lists`)
	case 1:
		return ids[0], nil
	}
	return "", problem.New("the IDs of %d runs end in %q", len(ids), name).Fix("give the whole ID")
}

// Read returns the run that name stands for: "last", an ID, or the end of one.
func (f Folder) Read(name string) (*Run, error) {
	id, err := f.find(name)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(f.path(id))
	if err != nil {
		return nil, problem.New("cannot read the journal: %w", err)
	}
	defer file.Close()
	r := newReader(id, f.Keys)
	r.run.Running = held(file)
	return r.run, r.read(file)
}

// held reports whether a run is writing to the journal.
func held(file *os.File) bool {
	err := syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB)
	if err == nil {
		_ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN) // closing would, too
	}
	return errors.Is(err, syscall.EWOULDBLOCK)
}

// List returns the runs, oldest first, without their plays. It reads only the ends
// of each journal, and passes over one that has no header.
func (f Folder) List() ([]*Run, error) {
	ids, err := f.ids()
	var runs []*Run
	for _, id := range ids {
		if run := f.glance(id); run != nil {
			runs = append(runs, run)
		}
	}
	return runs, err
}

func (f Folder) glance(id string) *Run {
	file, err := os.Open(f.path(id))
	if err != nil {
		return nil
	}
	defer file.Close()
	r := newReader(id, f.Keys)
	first, _ := bufio.NewReader(file).ReadBytes('\n')
	info, err := file.Stat()
	if err != nil || r.header(first) != nil {
		return nil
	}
	tail := make([]byte, min(info.Size(), 256))
	n, _ := file.ReadAt(tail, info.Size()-int64(len(tail)))
	tail = bytes.TrimSpace(tail[:n])
	if last := tail[bytes.LastIndexByte(tail, '\n')+1:]; is(last, isEnd) {
		_ = r.line(last) // a torn end is none
	}
	r.run.Running, r.run.Gap = held(file), info.Mode().Perm() == incomplete
	return r.run
}

// How much is kept, besides the newest run and those that are running.
const (
	maxRuns  = 200
	maxBytes = 1 << 30
)

// prune makes room for a new run. What cannot be deleted stays.
func (f Folder) prune() {
	ids, _ := f.ids()
	slices.Reverse(ids)
	var size int64
	for i, id := range ids {
		if info, err := os.Stat(f.path(id)); err == nil {
			size += info.Size()
		}
		if i == 0 || i+1 < maxRuns && size <= maxBytes {
			continue
		}
		if file, err := os.Open(f.path(id)); err == nil {
			if !held(file) {
				_ = os.Remove(file.Name())
			}
			file.Close()
		}
	}
}
