package web

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
)

const (
	hostsShown    = 240
	failuresShown = 3
)

// A host is one tile of the grid.
type host struct {
	launch.Host
	// Word is its State, except that a host which succeeded may be "changed", "would change" or "planned".
	Word string
	// Latest is its latest result in the logs, while its slice runs.
	Latest *entry
}

func hostsOf(r *launch.Record, asked *order.Launch) []host {
	_, drifted := r.Drift()
	sum := r.Planned()
	unsure := sum != nil && sum.Commands+sum.AtApply > 0 // of what may change
	results := r.Results()
	hosts := make([]host, len(results))
	for i, h := range results {
		hosts[i] = host{Host: h, Word: string(h.State)}
		switch {
		case has(drifted, h.Host) && (asked.Plan || h.State == launch.Pending && r.Cleared.IsZero()):
			hosts[i].Word = "would change"
		case h.State != launch.Succeeded:
		case asked.Plan && unsure:
			hosts[i].Word = "planned" // the history does not say on which hosts those are
		case asked.Plan:
		case h.Changed > 0 && asked.Changes():
			hosts[i].Word = "changed"
		case h.Changed > 0:
			hosts[i].Word = "would change"
		}
	}
	return hosts
}

func has(sorted []string, name string) bool {
	_, found := slices.BinarySearch(sorted, name)
	return found
}

// A census counts hosts by their words, from the worst.
type census struct {
	Total, Width int
	Shares       []share
}

// A share is Count hosts, and their part of the bar.
type share struct {
	Word                 string
	Count, Before, Width int
}

var worstFirst = []string{"failed", "unreachable", "unknown", "unfinished", "would change", "changed", "planned", "ok", "untouched", "pending"}

func censusOf(hosts []host) (c census) {
	counts, words := map[string]int{}, slices.Clone(worstFirst)
	for _, h := range hosts {
		if counts[h.Word]++; counts[h.Word] == 1 && !slices.Contains(words, h.Word) {
			words = append(words, h.Word)
		}
	}
	for _, word := range words {
		if n := counts[word]; n > 0 {
			width := max(n, len(hosts)/100) // so that one failure among thousands shows
			c.Shares = append(c.Shares, share{word, n, c.Width, width})
			c.Total, c.Width = c.Total+n, c.Width+width
		}
	}
	return c
}

type hostsTab struct {
	Hosts        []host
	Window       window
	Step         string // the task of the plan whose hosts these are
	Failures     []launch.Failure
	MoreFailures bool
}

func (s *site) hosts(ctx context.Context, v view, l *snapshot) (any, bool, error) {
	var t hostsTab
	word, part := v.Query.Get("state"), strings.ToLower(strings.TrimSpace(v.Query.Get("q")))
	inStep := func(string) bool { return true }
	if v.Query.Has("step") {
		p, err := s.planOf(ctx, l)
		if err != nil {
			return nil, false, err
		}
		i, err := strconv.Atoi(v.Query.Get("step"))
		if err != nil || p == nil || i < 0 || i >= len(p.parts) {
			return nil, false, errNoPage
		}
		t.Step, inStep = p.parts[i].Title, func(name string) bool { return has(p.parts[i].hosts, name) }
	}
	var hosts []host
	for _, h := range l.Hosts {
		if (word == "" || h.Word == word) && containsFold(h.Host.Host, part) && inStep(h.Host.Host) {
			hosts = append(hosts, h)
		}
	}
	t.Hosts, t.Window = windowOf(v, hosts, hostsShown, false)
	if slices.ContainsFunc(l.Attempts, func(a attempt) bool { return a.Live }) {
		// The history has no host's results until its slice has ended.
		f := s.feedOf(l.ID)
		for i, h := range t.Hosts {
			if e := f.latestOn(h.Host.Host); e != nil && h.State == launch.Pending && l.attemptOf(e).Live {
				t.Hosts[i].Latest = e
			}
		}
	}
	for _, f := range l.Failures {
		switch {
		case !containsFold(f.Host, part):
		case len(t.Failures) < failuresShown:
			t.Failures = append(t.Failures, f)
		default:
			t.MoreFailures = true
		}
	}
	return t, false, nil
}
