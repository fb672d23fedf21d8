package journal

import (
	"encoding/hex"
	"encoding/json"
	"strconv"
	"time"

	"github.com/drover-run/drover/runtime/internal/base/event"
)

// version is the format's. It changes when an older reader would misread a journal.
const version = 3

// The kinds of record.
const (
	isRun    = "run"    // a Header
	isPlay   = "play"   // a batch begins
	isTask   = "task"   // gives a task a number, until the next header
	isInput  = "input"  // something was read from outside
	isStart  = "start"  // an action is about to be sent
	isResult = "result" // what it gave
	isDone   = "done"   // a task has ended on a host
	isSkips  = "skips"  // as done, for several tasks that were skipped
	isSecret = "secret" // a text to mask wherever it appears
	isLeft   = "left"   // how the segment left a file that it had read
	isEnd    = "end"    // an End

	isDecision = "decision" // one of a strategy's
	isMark     = "mark"     // what a strategy says has become of hosts
	isState    = "state"    // what it remembers
	isErrand   = "errand"   // as done, for a handler that it ran
	isGain     = "gain"     // the variables that such a handler set
)

func parseStatus(name string) (_ event.Status, ok bool) {
	for s := event.OK; s <= event.Unreachable; s++ {
		if s.String() == name {
			return s, true
		}
	}
	return 0, false
}

// A key names one run of a task on a host, in a way that holds from one segment to
// the next: neither timing nor an edit further on in the playbook changes it.
type key struct {
	play   int
	host   string // "" if the task runs once for all
	digest Digest // 0 for what is read outside any task
	nth    int    // how often the host has met the same digest in this play
}

// A record is any line but a header or an end, as it is read.
type record struct {
	Is, Sealed string

	Play, Batch                   int
	Name, Place, Strategy, Action string
	Hosts                         []string
	Kind, Text                    string // of a decision
	Handler, Once                 bool
	Digest                        Digest `json:",string"`

	// Which task, and which action or input of it.
	Task, Nth     int
	Host, Step    string
	AfterFailure  bool `json:"aftermath"`
	Item, Attempt int
	Args          uint32
	Count         int

	Value            json.RawMessage
	Error, Fault     string
	Withheld, Lost   bool
	Secret, Whole    bool
	Background       bool `json:"fleeting"`
	Huge             bool
	Acts             int
	Status, Delegate string
	Ignored, Rescued bool
	Cut, Bridged     bool
	Redo             []int
	At, Took         int64 // microseconds; At is since the last header
	Output, Diffs    json.RawMessage
	Rows             [][]json.RawMessage // of skips

	// An action's circumstances.
	On                    string
	Address, As, Identity uint32
	Reads                 json.RawMessage
}

func micros(n int64) time.Duration { return time.Duration(n) * time.Microsecond }

// A line is a record as it is written. That is by hand, since a task may take a
// few microseconds in all. A field with a zero value is left out.
type line []byte

func (l line) begin(kind string) line { return append(append(append(l, `{"is":"`...), kind...), '"') }

func (l line) end() line { return append(l, '}', '\n') }

func (l line) name(name string) line {
	return append(append(append(l, ',', '"'), name...), '"', ':')
}

func (l line) number(name string, n int64) line {
	if n == 0 {
		return l
	}
	return strconv.AppendInt(l.name(name), n, 10)
}

func (l line) count(name string, n int) line { return l.number(name, int64(n)) }

func (l line) flag(name string, set bool) line {
	if !set {
		return l
	}
	return append(l.name(name), "true"...)
}

func (l line) text(name, text string) line {
	if text == "" {
		return l
	}
	return appendText(l.name(name), text)
}

func (l line) step(step string) line {
	return append(hex.AppendEncode(append(l.name("step"), '"'), []byte(step)), '"')
}

func (l line) json(name string, encoded []byte) line {
	if len(encoded) == 0 {
		return l
	}
	return append(l.name(name), encoded...)
}
