package journal

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/secret"
)

// A Resumption holds a run's journal, so that nothing else resumes it. Replay it once
// with [Resumption.Rehearsal] to see that the finished part is unchanged, and then
// with [Resumption.Continue].
type Resumption struct {
	*Run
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
	file, err := os.Open(f.path(id))
	if err != nil {
		return nil, problem.New("cannot read the journal: %w", err)
	}
	r := newReader(id)
	r.past = newHistory()
	if err = lock(file, id); err == nil {
		err = r.read(file)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return &Resumption{Run: r.run, file: file, past: r.past}, nil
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

// An Unknown is a task that cannot be replayed, though it has or may have run.
type Unknown struct {
	Host, Name, Place string
	// Ended says that it is known to have run, but its result was not kept.
	Ended bool
}

// Unknowns lists the tasks that going on would run again, by play, place and host.
// If the run has a Gap, so may be any task that it has not finished.
func (r *Resumption) Unknowns() []Unknown {
	var list []*past
	for _, p := range r.past.tasks {
		if p.lacking() {
			list = append(list, p)
		}
	}
	slices.SortFunc(list, func(a, b *past) int {
		return cmp.Or(a.key.play-b.key.play, a.task.Task-b.task.Task, cmp.Compare(a.host, b.host))
	})
	unknowns := make([]Unknown, len(list))
	for i, p := range list {
		unknowns[i] = Unknown{p.host, p.task.Name, p.task.Place, !p.has(sent)}
	}
	return slices.Compact(unknowns)
}

// Rehearsal returns a Writer under which each host replays its finished tasks and
// then halts. No action is sent, and nothing is written.
func (r *Resumption) Rehearsal(secrets *secret.Set) *Writer {
	w := newWriter(r.ID, nil, Options{Secrets: secrets})
	w.past, w.rehearsal = r.past, true
	r.rehearsal = w
	return w
}

// Rehearsing reports whether w is a [Resumption.Rehearsal].
func (w *Writer) Rehearsing() bool { return w != nil && w.rehearsal }

// Continue returns the Writer of a new sitting, in which unknown tasks run again.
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
		if err = w.open(o.Header); err != nil {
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
		w.buffer = r.rehearsal.learnt
	}
	return w, nil
}
