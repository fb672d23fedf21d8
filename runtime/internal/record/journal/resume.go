package journal

import (
	"errors"
	"os"
	"syscall"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/seal"
)

// A Resumption holds a run's journal, so that nothing else resumes it. Replay it once
// with [Resumption.Rehearse] to see that the finished part is unchanged, and then
// with [Resumption.Continue]. Neither is possible if the run is Locked.
type Resumption struct {
	*Run
	keys      *seal.Keys
	file      *os.File
	past      *history
	rehearsal *Writer
}

// Resume takes hold of the run that name stands for, as for [Folder.Read].
func (f Folder) Resume(name string) (*Resumption, error) {
	id, err := f.find(name)
	if err != nil {
		return nil, err
	}
	file, err := f.hold(id)
	if err != nil {
		return nil, err
	}
	r := newReader(id, f.Keys)
	r.past = newHistory()
	if err := r.read(file); err != nil {
		file.Close()
		return nil, err
	}
	if r.past != nil {
		r.past.markLatest()
	}
	return &Resumption{Run: r.run, keys: f.Keys, file: file, past: r.past}, nil
}

// hold opens a journal, and keeps others from writing to it until it is closed.
func (f Folder) hold(id string) (*os.File, error) {
	for {
		file, err := os.Open(f.path(id))
		if err != nil {
			return nil, problem.New("cannot read the journal: %w", err)
		}
		if err := lock(file, id); err != nil {
			file.Close()
			return nil, err
		}
		held, err := file.Stat()
		if named, _ := os.Stat(file.Name()); err != nil || os.SameFile(held, named) {
			return file, nil
		}
		file.Close() // [Folder.Seal] replaced it meanwhile
	}
}

func lock(file *os.File, id string) error {
	// A reader that asks whether the run is alive holds the lock for an instant.
	for range 10 {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return problem.Locate(problem.Pos{File: file.Name()}, err)
		}
		time.Sleep(20 * time.Millisecond)
	}
	return problem.New("run %s is still running, or is being resumed", id).Fix("wait for it to end, or stop it")
}

// Close lets go of the journal.
func (r *Resumption) Close() { r.file.Close() }

// Continue returns the Writer of a new segment, in which unknown tasks run again.
func (r *Resumption) Continue(o Options) (*Writer, error) {
	o.Header.Gap = r.Gap // which takes the place of the permissions' mark
	err := r.file.Chmod(whole)
	var file *os.File
	if err == nil {
		file, err = os.OpenFile(r.file.Name(), os.O_WRONLY|os.O_APPEND, 0)
	}
	w := newWriter(r.ID, file, o)
	w.past, w.buffer = r.past, line("\n") // the last line may be torn
	if err == nil {
		if err = w.open(o.Header, r.keys); err != nil {
			file.Close()
		}
	}
	if err != nil {
		if r.Gap {
			_ = r.file.Chmod(incomplete)
		}
		return nil, problem.New("cannot write to the journal: %w", err).Fix("make room for it; without it, a later resume would repeat tasks")
	}
	if r.rehearsal != nil {
		w.sources, w.unkept = r.rehearsal.sources, r.rehearsal.unkept
		for _, in := range r.rehearsal.learnt {
			w.writeBetween(in)
		}
	}
	return w, nil
}
