package journal

import (
	"encoding/hex"
	"encoding/json"
	"strconv"

	"github.com/drover-run/drover/runtime/internal/base/event"
)

// Most tasks of a large project are skipped on most hosts. Skips that follow one another
// share a record, in which each is a row that stands for one done record:
//
//	[host, at, took, task, nth, step]
//
// At counts from the row before, and the last three are left out if they are the same as there.

// A skip is one row.
type skip struct {
	host      string
	at, took  int64
	task, nth int
	step      string
}

// openSkips is the record that a further row may join.
type openSkips struct {
	end  int // of the record in the buffer, or 0. It is open while nothing follows it
	last skip
}

const closeSkips = "]}\n"

// putSkip leaves a whole record in the buffer, in the place and at the time that a done would be.
func (w *Writer) putSkip(s skip) {
	l, last := w.buffer, w.skips.last
	if len(l) > 0 && len(l) == w.skips.end {
		l = append(l[:len(l)-len(closeSkips)], ',')
	} else {
		l, last = append(l.begin(isSkips).name("rows"), '['), skip{}
	}
	number := func(n int64) { l = strconv.AppendInt(append(l, ','), n, 10) }
	l = appendText(append(l, '['), s.host)
	number(s.at - last.at)
	number(s.took)
	if s.task != last.task || s.nth != last.nth || s.step != last.step {
		number(int64(s.task))
		number(int64(s.nth))
		l = append(hex.AppendEncode(append(l, ',', '"'), []byte(s.step)), '"')
	}
	w.buffer = append(append(l, ']'), closeSkips...)
	if w.skips = (openSkips{len(w.buffer), s}); len(w.buffer) >= bufferSize {
		w.flush()
	}
}

// skips reads each row as the done record that it stands for.
func (r *reader) skips(rows [][]json.RawMessage) error {
	rec := record{Is: isDone, Status: event.Skipped.String()}
	for _, row := range rows {
		var later int64
		columns := []any{&rec.Host, &later, &rec.Took, &rec.Task, &rec.Nth, &rec.Step}
		if len(row) != 3 && len(row) < len(columns) {
			return errDamaged
		}
		for i := range min(len(row), len(columns)) {
			if json.Unmarshal(row[i], columns[i]) != nil {
				return errDamaged
			}
		}
		rec.At += later
		if err := r.aboutTask(&rec); err != nil {
			return err
		}
	}
	return nil
}
