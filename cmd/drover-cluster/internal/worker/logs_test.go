package worker

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/child"
)

// A heldStream counts a megabyte for each record.
type heldStream struct{ bytes.Buffer }

func (s *heldStream) Ref() string                                { return "" }
func (s *heldStream) Size() int                                  { return strings.Count(s.String(), "\n") << 20 }
func (s *heldStream) Add(data []byte)                            { s.Write(data) }
func (s *heldStream) Close(context.Context, time.Duration) error { return nil }

func TestAFullLogKeepsWhatTellsMost(t *testing.T) {
	stream := new(heldStream)
	l := &logWriter{stream: stream, slice: 3, limit: 2 << 20, reserve: 3 << 20, quit: t.Context(), dropped: map[child.Rank]int{}}
	for i, rank := range []child.Rank{child.Ordinary, child.Ordinary, child.Ordinary, child.Telling, child.Ordinary, child.Telling, child.Telling, child.Final} {
		fmt.Fprintf(l, "%c%d\n", rank, i)
	}
	const lacks = "the log of slice 3 lacks 3 records past its limit of 2 MB, of which 1 are failures"
	if err := l.Close(); err == nil || !strings.HasPrefix(err.Error(), lacks) {
		t.Errorf("the warning is %v", err)
	}
	want := []string{"0", "1", "has reached its limit of 2 MB", "3", "5", "7", lacks}
	got := strings.Split(strings.TrimSpace(stream.String()), "\n")
	for i := range max(len(got), len(want)) {
		if len(got) != len(want) || got[i] != want[i] && (len(want[i]) == 1 || !strings.Contains(got[i], want[i])) {
			t.Fatalf("the log has %q, want %q", got, want)
		}
	}
}
