package client

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
)

// driftsOf takes launches, oldest first, such as "plan a! b? c": a has drifted, the launch failed on b, and
// c is in order. A kind may end in @LIMIT. The launches' IDs and times are their indexes.
func driftsOf(t *testing.T, launches []string) (rows string, reads int) {
	var listed []launch.Listed
	findings := map[string]finding{}
	for i, text := range launches {
		words := strings.Fields(text)
		kind, scope, _ := strings.Cut(words[0], "@")
		l := launch.Listed{Run: launch.Run{ID: strconv.Itoa(i)}, Started: time.Unix(int64(i), 0), Closed: time.Unix(int64(i), 1)}
		l.Summary = launch.Summary{Job: "site", Plan: kind == "plan", Changes: kind != "plan" && kind != "check", Tagged: kind == "tagged", Scope: scope}
		f := finding{job: "site", drifted: map[string]bool{}}
		switch kind {
		case "other":
			l.Job, f.job = kind, kind
		case "released":
			l.Summary = launch.Summary{}
		}
		for _, word := range words[1:] {
			host := strings.TrimRight(word, "!?")
			if f.hosts = append(f.hosts, host); !strings.HasSuffix(word, "?") {
				f.drifted[host] = strings.HasSuffix(word, "!")
			}
		}
		listed, findings[l.ID] = append(listed, l), f
	}
	var count atomic.Int64
	found, err := drifts(listed, func(run launch.Run) (finding, error) {
		count.Add(1)
		return findings[run.ID], nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range found {
		rows += fmt.Sprintf("%s %d-%s %v;", d.Host, d.Since.Unix(), d.Launch, d.AtLeast)
	}
	return rows, int(count.Load())
}

func TestDrifts(t *testing.T) {
	for name, tc := range map[string]struct{ launches, want string }{
		"an unbroken row":          {"plan a b, plan a! b, plan a! b!", "a 1-2 false;b 2-2 false;"},
		"back to the first":        {"plan a!, plan a!", "a 0-1 true;"},
		"ended by a plan":          {"plan a!, plan a", ""},
		"ended by a run":           {"plan a! b!, run a b?", "b 0-0 true;"},
		"by an earlier release's":  {"plan a!, released a", ""},
		"drifted again":            {"plan a!, run a, plan a!", "a 2-2 false;"},
		"not ended by the rest":    {"plan a!, check a, tagged a, other a, run@b b, plan", "a 0-0 true;"},
		"unreachable since":        {"plan a, plan a!, plan a?, plan a?", "a 1-1 false;"},
		"unreachable in between":   {"plan a!, plan a?, plan a!", "a 0-2 true;"},
		"plans of several limits":  {"plan a b c!, plan@a a!, plan@b b!, plan@b b!", "a 1-1 false;b 2-3 false;c 0-0 true;"},
		"gone from the inventory":  {"plan a! b, plan@a a!, plan b", ""},
		"a limit's plan came last": {"plan a! b!, plan@a a", "b 0-0 true;"},
	} {
		if got, _ := driftsOf(t, strings.Split(tc.launches, ", ")); got != tc.want {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}

func TestDriftsReadLittleOfALongHistory(t *testing.T) {
	for _, tc := range []struct {
		before, after string
		most          int
	}{
		{"run a", "run a", 0},
		{"plan a!", "plan a", 1},
		{"plan@a a", "plan@a a!", 3},
		{"plan a b?", "plan a b?", 1 + lookBack},
		{"other a", "plan a!", 1},
	} {
		if _, reads := driftsOf(t, append(slices.Repeat([]string{tc.before}, 5000), tc.after)); reads > tc.most {
			t.Errorf("%q after 5000 of %q: %d launches were read, want %d", tc.after, tc.before, reads, tc.most)
		}
	}
}
