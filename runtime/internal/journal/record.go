package journal

import (
	"encoding/json"
	"time"
)

// version is the format's. It changes when an older reader would misread a journal.
const version = 1

// The kinds of record.
const (
	isRun    = "run"    // a Header
	isPlay   = "play"   // a batch begins
	isTask   = "task"   // gives a task a number, until the next header
	isInput  = "input"  // something was read from outside
	isStart  = "start"  // an action is about to be sent
	isResult = "result" // what it gave
	isDone   = "done"   // a task has ended on a host
	isEnd    = "end"    // an End
)

// statuses are the names of [event.Status].
var statuses = []string{"ok", "changed", "skipped", "failed", "unreachable"}

// A record is any line but a header or an end, as it is read.
type record struct {
	Is string

	Play, Batch                   int
	Name, Place, Strategy, Action string
	Hosts                         []string
	Handler, Once                 bool
	Digest                        uint64 `json:",string"`

	// Which task, and which action or input of it.
	Task, Nth     int
	Host, Step    string
	Aftermath     bool
	Item, Attempt int
	Args          uint32
	Count         int

	Value             json.RawMessage
	Error             string
	Unreachable, Lost bool
	Status, Delegate  string
	Ignored, Rescued  bool
	Withheld, Cut     bool
	Redo              []int
	At, Took          int64 // microseconds; At is since the last header
	Output, Diffs     json.RawMessage
}

func micros(n int64) time.Duration { return time.Duration(n) * time.Microsecond }
