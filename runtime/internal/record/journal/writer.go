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
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/seal"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/lang"
)

// A Writer records one segment of a run: the first, or one that resumes it.
// Goroutines may share it. Give the engine its [Writer.Record].
type Writer struct {
	ID string
	// Keyless says why only the audit record is kept, and is nil if all is.
	Keyless error

	box     *seal.Box // nil in a rehearsal, and if Keyless
	sources *sources
	secrets *secret.Set
	warn    func(string)
	started time.Time

	past      *history // nil in the first segment
	rehearsal bool
	absent    sync.Map       // the hosts that a rehearsal has followed to where they had failed
	grouped   sync.Map       // of grouping: those whose latecomers a rehearsal has named
	ranks     map[string]int // of the play's hosts
	learnt    []looseInput   // inputs that only the rehearsal has read

	mu       sync.Mutex
	file     *os.File // nil in a rehearsal
	broken   bool
	buffer   line
	fields   line // room for those of a record that are to be sealed
	unkept   int  // the first of the secrets that the journal lacks, or -1 before any play
	play     int
	batch    int
	skips    openSkips
	tasks    map[taskKey]int
	latest   numbered // saves the hosts of a batch, and a loop, from looking it up each time
	lastTask int
	tracks   map[string]*track
}

// maxNumbered is how many tasks' numbers are remembered, since a name that changes
// with each item of a loop makes tasks without end. One that is forgotten gets another.
const maxNumbered = 1 << 14

// A taskKey is what a task record says.
type taskKey struct {
	digest Digest
	name   string
	pos    problem.Pos
}

type numbered struct {
	task   taskKey
	number int
}

// Options are what a [Writer] needs of its run.
type Options struct {
	Header  Header // its version, time, user, machine, folder and commit are filled in
	Secrets *secret.Set
	Warn    func(text string) // told of a failed write
}

func newWriter(id string, file *os.File, o Options) *Writer {
	return &Writer{
		ID: id, file: file, secrets: o.Secrets, warn: o.Warn, started: time.Now(), sources: newSources(), unkept: -1,
		tasks: map[taskKey]int{}, tracks: map[string]*track{},
	}
}

// Create begins the journal of a new run, and deletes the oldest.
func (f Folder) Create(o Options) (*Writer, error) {
	if err := os.MkdirAll(f.Path, 0o700); err != nil {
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
		if err := cmp.Or(syscall.Flock(int(file.Fd()), syscall.LOCK_EX), w.open(o.Header, f.Keys)); err != nil {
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

func (w *Writer) open(h Header, keys *seal.Keys) error {
	h.describe(w.started)
	if w.box, w.Keyless = keys.NewBox(); w.Keyless == nil {
		h.Key = w.box.Key
	}
	_, err := w.file.Write(w.buffer.object(w.box, isRun, fieldsOf(h)))
	w.buffer = nil
	return err
}

// Close ends the segment, and lets another resume the run. W may be nil.
func (w *Writer) Close(exitCode int) {
	if w == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.keepSecrets(); exitCode != 0 && w.box != nil {
		w.leave()
	}
	w.buffer = w.buffer.object(nil, isEnd, fieldsOf(End{time.Now(), exitCode}))
	w.flush()
	w.file.Close()
	w.file = nil // an async action may outlive the run
}

// bufferSize is how much may wait in memory. Only what a replay can compute again
// waits at all.
const bufferSize = 64 << 10

// private begins the fields of a record that are to be sealed.
func (w *Writer) private() line {
	if w.fields == nil {
		w.fields = make(line, 0, 512)
	}
	return w.fields
}

// keepSecrets records those that the run has met since its first play, so that a report
// can mask them in earlier records. Those from before are masked as records are written.
func (w *Writer) keepSecrets() {
	if w.unkept < 0 || w.box == nil || w.secrets.Len() == w.unkept {
		return
	}
	for _, text := range w.secrets.Since(w.unkept) {
		w.unkept++
		encoded, _ := encodeValue(text)
		w.put(w.buffer.begin(isSecret), line{}.json("value", encoded), false)
	}
}

// put ends a record whose audit fields were appended to the buffer, with its others.
func (w *Writer) put(l, private line, urgent bool) {
	if w.buffer = l.sealed(w.box, private).end(); urgent || len(w.buffer) >= bufferSize {
		w.flush()
	}
}

func (w *Writer) flush() {
	waiting := w.buffer
	if w.buffer, w.skips.end = w.buffer[:0], 0; w.file == nil || w.broken {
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

// nextPlay says that a play is about to be evaluated, and reports whether it should
// be: a rehearsal ends with the history. No host is at work.
func (w *Writer) nextPlay() bool {
	if w.play, w.batch = w.play+1, -1; w.unkept < 0 {
		w.unkept = w.secrets.Len()
	}
	return !w.rehearsal || w.play <= w.past.plays && !w.past.blind.Load()
}

// nextBatch records the start of a batch of that play, whose name is as written. No host
// is at work.
func (w *Writer) nextBatch(p event.PlayStart, name any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.batch++
	hosts, _ := encodeValue(value.Strings(p.Hosts))
	w.put(w.buffer.begin(isPlay).count("play", w.play).count("batch", w.batch).
		text("name", w.auditName(name)).text("place", p.Pos.String()).text("strategy", p.Strategy).
		json("hosts", hosts).number("at", time.Since(w.started).Microseconds()), w.private().text("name", w.secrets.Text(p.Name)), false)
}

// auditName returns a name as it was written, since evaluating it may put any value there.
func (w *Writer) auditName(written any) string {
	text, _ := written.(string)
	if t, ok := written.(*lang.Template); ok {
		text = t.Source()
	}
	return w.secrets.Text(text)
}

// about begins a record of an entry.
func (w *Writer) about(kind string, e *entry) line {
	task := w.number(e)
	return w.buffer.begin(kind).count("task", task).text("host", e.track.host).count("nth", e.key.nth).
		flag("aftermath", e.site.AfterFailure)
}

// number returns that of an entry's task, after writing the records that must come before the entry's.
func (w *Writer) number(e *entry) int {
	w.keepSecrets()
	info := e.site.Info
	k := taskKey{e.key.digest, info.Name, info.Pos}
	if w.latest.number == 0 || w.latest.task != k {
		w.latest = numbered{k, w.tasks[k]}
	}
	if w.latest.number == 0 {
		if len(w.tasks) == maxNumbered {
			clear(w.tasks)
		}
		w.lastTask++
		w.latest.number, w.tasks[k] = w.lastTask, w.lastTask
		w.put(w.buffer.begin(isTask).count("task", w.lastTask).text("name", w.auditName(e.site.Name)).text("action", info.Action).
			text("place", info.Pos.String()).flag("handler", info.Handler).flag("once", e.site.Once),
			w.private().text("digest", strconv.FormatUint(uint64(k.digest), 10)).text("name", w.secrets.Text(info.Name)), false)
	}
	return w.latest.number
}
