package timeline

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestBarriers(t *testing.T) {
	for name, tc := range map[string]struct {
		forks int
		spans string // step, host, start and end
		want  string
	}{
		"lockstep with a straggler each time": {2, "1 a 0 1, 1 b 0 5, 2 a 5 8, 2 b 5 6", "1 b 2s; 2 a 1s; "},
		"free hosts meet only at the end":     {2, "1 a 0 1, 1 b 0 5, 2 a 1 2, 2 b 5 6", "2 b 2s; "},
		"waiting for a fork is no loss":       {1, "1 a 0 1, 1 b 1 6", "1 b 0s; "},
		"spare forks are no loss":             {50, "1 a 0 3, 1 b 0 3", "1 a 0s; "},
		"a task on one host is no barrier":    {2, "1 a 0 9, 2 a 9 10, 2 b 9 12", "2 b 1s; "},
		"a host that leaps over a step":       {3, "1 a 0 4, 1 b 0 2, 2 a 4 5, 3 b 2 3", "2 a 1s; "},
	} {
		var batch Batch
		for text := range strings.SplitSeq(tc.spans, ", ") {
			var s Span
			var start, end int64
			if _, err := fmt.Sscan(text, &s.Step, &s.Host, &start, &end); err != nil {
				t.Fatal(err)
			}
			s.Start, s.End = time.Unix(start, 0), time.Unix(end, 0)
			batch.Add(s)
		}
		got := ""
		for _, b := range batch.Barriers() {
			got += fmt.Sprintf("%s %s %v; ", b.Last.Step, b.Last.Host, b.Lost(tc.forks))
		}
		if got != tc.want {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}
