package journal

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/event"
	"github.com/drover-run/drover/runtime/internal/secret"
)

// A Writer records one sitting of a run: the first, or one that resumes it.
// Goroutines may share it. A nil Writer records nothing, nor do its tracks.
type Writer struct {
	ID      string
	secrets *secret.Set
	warn    func(string)
	started time.Time
	digests Digests

	past      *history // nil in the first sitting
	rehearsal bool
	learnt    line // inputs that only the rehearsal has read

	mu       sync.Mutex
	file     *os.File // nil in a rehearsal
	broken   bool
	buffer   line
	play     int
	batch    int
	tasks    map[taskKey]int
	lastTask int
	tracks   map[string]*Track
}

// maxNumbered is how many tasks' numbers are remembered, since a name that changes
// with each turn of a loop makes tasks without end. One that is forgotten gets another.
const maxNumbered = 1024

// A taskKey is what a task record says.
type taskKey struct {
	digest Digest
	name   string
	pos    problem.Pos
}

// Options are what a [Writer] needs of its run.
type Options struct {
	Header  Header // its version, time, user, machine, folder and commit are filled in
	Secrets *secret.Set
	Warn    func(text string) // told of a failed write
}

func newWriter(id string, file *os.File, o Options) *Writer {
	return &Writer{
		ID: id, file: file, secrets: o.Secrets, warn: o.Warn, started: time.Now(),
		tasks: map[taskKey]int{}, tracks: map[string]*Track{},
	}
}

// Create begins the journal of a new run, and deletes the oldest.
func (f Folder) Create(o Options) (*Writer, error) {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return nil, err
	}
	f.prune()
	for {
		id := strings.Replace(time.Now().UTC().Format(idLayout), ".", "-", 1)
		file, err := os.OpenFile(f.path(id), os.O_WRONLY|os.O_APPEND|os.O_CREATE|os.O_EXCL, whole)
		if errors.Is(err, fs.ErrExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		w := newWriter(id, file, o)
		if err := cmp.Or(syscall.Flock(int(file.Fd()), syscall.LOCK_EX), w.open(o.Header)); err != nil {
			return nil, errors.Join(err, file.Close(), os.Remove(file.Name()))
		}
		return w, nil
	}
}

// A journal's permissions say whether every write to it worked, since they can
// still be changed when the disk is full.
const (
	whole      fs.FileMode = 0o600
	incomplete fs.FileMode = 0o400
)

func (w *Writer) open(h Header) error {
	h.describe(w.started)
	_, err := w.file.Write(w.buffer.object(isRun, h))
	w.buffer = nil
	return err
}

// Close ends the sitting, and lets another resume the run.
func (w *Writer) Close(exitCode int) {
	if w == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.buffer = w.buffer.object(isEnd, End{time.Now(), exitCode})
	w.flush()
	w.file.Close()
	w.file = nil // an async action may outlive the run
}

// bufferSize is how much may wait in memory. Only what a replay can compute again
// waits at all.
const bufferSize = 64 << 10

// put ends a record that was appended to the buffer.
func (w *Writer) put(l line, urgent bool) {
	if w.buffer = l.end(); urgent || len(w.buffer) >= bufferSize {
		w.flush()
	}
}

func (w *Writer) flush() {
	waiting := w.buffer
	if w.buffer = w.buffer[:0]; w.file == nil || w.broken {
		return
	}
	if _, err := w.file.Write(waiting); err != nil {
		w.broken = true
		if w.file.Chmod(incomplete) != nil {
			_ = os.Remove(w.file.Name()) // a journal that hides its gap is worse than none
		}
		w.warn("the journal stops here: " + err.Error() + "; if this run is resumed, every later task counts as unknown")
	}
}

// Digests returns the run's.
func (w *Writer) Digests() *Digests {
	if w == nil {
		return nil
	}
	return &w.digests
}

// NextPlay says that a play is about to be evaluated, and reports whether it should
// be: a rehearsal ends with the history. No host is at work.
func (w *Writer) NextPlay() bool {
	if w == nil {
		return true
	}
	w.play, w.batch = w.play+1, -1
	return !w.rehearsal || w.play <= w.past.plays && !w.past.blind.Load()
}

// NextBatch records the start of a batch of that play. No host is at work.
func (w *Writer) NextBatch(p event.PlayStart) {
	if w == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.batch++
	hosts, _ := appendValue(nil, value.Strings(p.Hosts))
	w.put(w.buffer.begin(isPlay).count("play", w.play).count("batch", w.batch).
		text("name", w.secrets.Text(p.Name)).text("place", p.Pos.String()).text("strategy", p.Strategy).
		json("hosts", hosts).number("at", time.Since(w.started).Microseconds()), false)
}

// about begins a record of an entry, after one that numbers its task if none has.
func (w *Writer) about(kind string, e *Entry) line {
	info, m := e.site.Info, e.met
	if k := (taskKey{e.key.digest, info.Name, info.Pos}); m.number == 0 || m.task != k {
		if m.task, m.number = k, w.tasks[k]; m.number == 0 {
			if len(w.tasks) == maxNumbered {
				clear(w.tasks)
			}
			w.lastTask++
			m.number, w.tasks[k] = w.lastTask, w.lastTask
			w.put(w.buffer.begin(isTask).count("task", m.number).text("digest", strconv.FormatUint(uint64(k.digest), 10)).
				text("name", w.secrets.Text(info.Name)).text("action", info.Action).text("place", info.Pos.String()).
				flag("handler", info.Handler).flag("once", e.site.Once), false)
		}
	}
	return w.buffer.begin(kind).count("task", m.number).text("host", e.track.host).count("nth", e.key.nth).
		flag("aftermath", e.site.Aftermath)
}
