package journal

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/seal"
	"github.com/drover-run/drover/runtime/internal/base/secret"
)

// A reader builds a [Run] from records.
type reader struct {
	run   *Run
	keys  *seal.Keys
	box   *seal.Box // the segment's, if it could be opened
	since time.Time // the last header's
	boot  string
	play  *Play
	plays map[[2]int]*Play
	tasks map[int]*record
	shown map[key]outcome
	past  *history // nil unless the run is to be resumed
}

// An outcome is where in a [Run] one task is.
type outcome struct {
	play  *Play
	index int
}

func newReader(id string, keys *seal.Keys) *reader {
	return &reader{run: &Run{ID: id}, keys: keys, plays: map[[2]int]*Play{}, shown: map[key]outcome{}}
}

var errDamaged = errors.New("damaged record")

func (r *reader) read(file *os.File) error {
	place := problem.Pos{File: file.Name()}
	torn := false // only a segment's last line may be
	for lines := bufio.NewReaderSize(file, 1<<16); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return problem.Locate(place, err)
		}
		if len(line) == 1 {
			continue
		}
		r.run.Gap = r.run.Gap || torn && !is(line, isRun)
		err = r.line(line)
		if _, fatal := errors.AsType[*problem.Problem](err); fatal {
			return problem.Locate(place, err)
		}
		torn = err != nil
	}
	if r.run.Version == 0 {
		return problem.At(place, "the journal has no header").Fix("the run was killed before it began, so start it again")
	}
	// Records that were written but not yet on the disk do not outlast a power cut.
	restarted := r.run.End == nil && r.boot != bootID()
	info, err := file.Stat()
	r.run.Gap = r.run.Gap || torn || restarted || err != nil || info.Mode().Perm() == incomplete
	for _, play := range r.run.Plays {
		play.Tasks = slices.DeleteFunc(play.Tasks, func(t Task) bool { return t.Host == "" })
	}
	r.run.mask()
	return nil
}

// mask hides each secret that the run met, also in what it had recorded before then.
func (r *Run) mask() {
	if r.secrets == nil {
		return
	}
	secrets := new(secret.Set)
	for _, text := range r.secrets {
		secrets.Add(text)
	}
	for _, play := range r.Plays {
		play.Name = secrets.Text(play.Name)
		for i := range play.Decisions {
			play.Decisions[i].Text = secrets.Text(play.Decisions[i].Text)
		}
		for i := range play.Tasks {
			t := &play.Tasks[i]
			t.Name = secrets.Text(t.Name)
			t.Output, _ = secrets.Result(t.Output)
			if t.Diffs != nil {
				t.Diffs, _ = secrets.Diff(t.Diffs).([]any)
			}
		}
	}
}

func is(line []byte, kind string) bool { return bytes.HasPrefix(line, []byte(`{"is":"`+kind+`"`)) }

func (r *reader) line(line []byte) error {
	switch {
	case is(line, isRun):
		return r.header(line)
	case is(line, isEnd):
		var end End
		err := json.Unmarshal(line, &end)
		if err == nil {
			r.run.End = &end
		}
		return err
	}
	rec := new(record)
	if err := json.Unmarshal(line, rec); err != nil || r.tasks == nil || r.unseal(rec.Sealed, rec) != nil {
		return errDamaged
	}
	switch rec.Is {
	case isPlay:
		r.beginPlay(rec)
	case isTask:
		rec.Name = cmp.Or(rec.Name, rec.Action)
		r.tasks[rec.Task] = rec
	case isSecret, isLeft:
		return r.aboutRun(rec)
	case isSkips:
		return r.skips(rec.Rows)
	case isDecision, isMark, isState, isErrand, isGain:
		return r.aboutStrategy(rec)
	case isInput, isStart, isResult, isDone:
		return r.aboutTask(rec)
	}
	return nil
}

func (r *reader) aboutRun(rec *record) error {
	v, err := decodeValue(rec.Value)
	if text, ok := v.(string); ok {
		r.run.secrets = append(r.run.secrets, text)
	} else if source, print := parseSource(v); r.past != nil {
		r.past.left[source] = print
	}
	return err
}

func (r *reader) aboutTask(rec *record) error {
	task := r.tasks[rec.Task]
	k, batch := key{play: rec.Play, host: rec.Host}, 0
	switch {
	case task != nil && r.play != nil:
		k, batch = key{r.play.Number, rec.Host, task.Digest, rec.Nth}, r.play.Batch
		if task.Once {
			k.host = ""
		}
	case rec.Task != 0 || rec.Is != isInput:
		return errDamaged
	}
	if rec.Is == isDone {
		if err := r.done(k, task, rec); err != nil {
			return err
		}
	}
	if r.past == nil {
		return nil
	}
	return r.past.note(k, batch, task, rec)
}

func (r *reader) header(line []byte) error {
	var stored struct {
		Header
		Sealed string
	}
	err := json.Unmarshal(line, &stored)
	h := stored.Header
	switch {
	case h.Version > version:
		return problem.New("the journal's format is version %d, and this drover reads up to %d", h.Version, version).Fix("use the drover that wrote it")
	case err != nil:
		return err
	}
	if err := r.unlock(&h, stored.Sealed); err != nil {
		r.run.Locked, r.box, r.past = cmp.Or(r.run.Locked, err), nil, nil
	} else if r.past != nil {
		r.past.nextSegment()
	}
	if r.run.Version == 0 {
		r.run.Header = h
	} else {
		r.run.Resumes = append(r.run.Resumes, h)
	}
	r.run.End, r.run.Gap = nil, r.run.Gap || h.Gap
	r.since, r.boot, r.play, r.tasks = h.Started, h.Boot, nil, map[int]*record{}
	return nil
}

// unlock opens a segment's box, and with it the rest of its header.
func (r *reader) unlock(h *Header, sealed string) (err error) {
	switch r.box = nil; {
	case h.Version == 1:
		return nil
	case h.Key == "":
		return problem.New("it had no key to seal its values with, and kept none").Fix("set journal_key to a file, in which drover then keeps a lasting key")
	}
	if r.box, err = r.keys.Open(h.Key); err == nil && r.unseal(sealed, h) != nil {
		return seal.ErrDamaged
	}
	return err
}

func (r *reader) beginPlay(rec *record) {
	which := [2]int{rec.Play, rec.Batch}
	if r.play = r.plays[which]; r.play == nil {
		r.play = &Play{Number: rec.Play, Batch: rec.Batch, Start: r.since.Add(micros(rec.At))}
		r.plays[which], r.run.Plays = r.play, append(r.run.Plays, r.play)
	}
	r.play.Name, r.play.Place, r.play.Strategy, r.play.Hosts = rec.Name, rec.Place, rec.Strategy, rec.Hosts
}

func (r *reader) done(k key, task, rec *record) error {
	step, err1 := hex.DecodeString(rec.Step)
	output, err2 := decodeValue(rec.Output)
	diffs, err3 := decodeValue(rec.Diffs)
	status, known := parseStatus(rec.Status)
	if errors.Join(err1, err2, err3) != nil || !known {
		return errDamaged
	}
	t := Task{
		Step: string(step), Name: task.Name, Action: task.Action, Place: task.Place, Handler: task.Handler, Errand: rec.Is == isErrand,
		Host: rec.Host, Delegate: rec.Delegate, Status: status, Ignored: rec.Ignored, Rescued: rec.Rescued,
		Start: r.since.Add(micros(rec.At)), Took: micros(rec.Took), Withheld: rec.Withheld, Bridged: rec.Bridged,
	}
	t.Output, _ = output.(value.Dict)
	t.Diffs, _ = diffs.([]any)
	if !t.Errand {
		if old, ok := r.shown[k]; ok && r.run.Locked == nil { // which task is which is sealed
			old.play.Tasks[old.index] = Task{} // read drops it
		}
		r.shown[k] = outcome{r.play, len(r.play.Tasks)}
	}
	r.play.Tasks = append(r.play.Tasks, t)
	return nil
}
