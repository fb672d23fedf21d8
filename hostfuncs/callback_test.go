package hostfuncs

import (
	"strings"
	"testing"
	"time"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/sdk/abi"
)

func drain(t *testing.T, f *Feed) (events []abi.CallbackEvent, replies, dropped int) {
	t.Helper()
	f.End()
	for op := new(abi.Listen); !op.Ended; replies++ {
		*op = abi.Listen{}
		if err := f.take(t.Context(), op); err != nil {
			t.Fatal(err)
		}
		events, dropped = append(events, op.Events...), dropped+op.Dropped
	}
	return events, replies, dropped
}

func TestAFeedThatNobodyTakesStaysBounded(t *testing.T) {
	const added = 1000
	f, result := NewFeed(), strings.Repeat("x", maxResult/2)
	for n := range added {
		f.Add("task_done", time.Time{}, value.DictOf("n", n, "result", result), false)
	}
	f.Add("end", time.Time{}, value.DictOf("exit", 0), true)
	if f.size > maxBacklog+maxResult {
		t.Errorf("it holds %d bytes", f.size)
	}
	events, replies, dropped := drain(t, f)
	last := len(events) - 1
	if dropped == 0 || last+dropped != added || dropped != f.Dropped() || events[last].Name != "end" || replies < maxBacklog/maxBatch {
		t.Errorf("%d events in %d replies, ending with %s, and %d dropped", len(events), replies, events[last].Name, dropped)
	}
	for n, e := range events[:last] {
		if e.Data.At("n") != n {
			t.Fatalf("event %d is %v", n, e.Data.At("n"))
		}
	}
}

func TestAFeedLeavesOutWhatIsLargeOrUnwanted(t *testing.T) {
	f := NewFeed()
	f.Add("task_start", time.Time{}, value.DictOf("host", "early"), false)
	f.narrow(func(name string) bool { return name == "task_done" })
	f.Add("task_start", time.Time{}, value.DictOf("host", "late"), false)
	f.Add("task_done", time.Time{}, value.DictOf("host", "a", "result", strings.Repeat("x", maxResult)), false)
	events, replies, dropped := drain(t, f)
	if len(events) != 1 || replies != 1 || dropped != 0 {
		t.Fatalf("%d events in %d replies, and %d dropped", len(events), replies, dropped)
	}
	if data := events[0].Data; data.At("host") != "a" || data.At("result") != nil || data.At("omitted") == nil {
		t.Errorf("got %.100v", data)
	}
}
