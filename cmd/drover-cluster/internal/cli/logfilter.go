package cli

import (
	"regexp"
	"slices"
	"strings"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/client"
	"github.com/drover-run/drover/runtime"
)

// A logFilter chooses the records of some hosts and tasks. The zero logFilter passes all.
type logFilter struct {
	hosts []*regexp.Regexp
	task  string

	plays   map[int]runtime.Record // by attempt, the start of a play of which nothing was shown yet
	matched bool
}

func (f *logFilter) addHosts(names string) error {
	for name := range strings.SplitSeq(names, ",") {
		pattern, err := regexp.Compile("^" + strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(name)), `\*`, ".*") + "$")
		if err != nil {
			return err
		}
		f.hosts = append(f.hosts, pattern)
	}
	return nil
}

func (f *logFilter) narrows() bool { return f.hosts != nil || f.task != "" }

func (f *logFilter) hasHost(name string) bool {
	return f.hosts == nil || slices.ContainsFunc(f.hosts, func(pattern *regexp.Regexp) bool { return pattern.MatchString(name) })
}

// pass returns what to print for a record. Errors and gaps always pass, since they may
// be why a result is not there.
func (f *logFilter) pass(l client.Logged) []runtime.Record {
	if !f.narrows() || l.Event == nil {
		return []runtime.Record{l.Record}
	}
	switch e := l.Event.(type) {
	case runtime.PlayStart:
		if f.plays == nil {
			f.plays = map[int]runtime.Record{}
		}
		f.plays[l.Attempt] = l.Record
	case runtime.Recap:
		e.Hosts = slices.DeleteFunc(e.Hosts, func(t runtime.Tally) bool { return !f.hasHost(t.Host) })
		if f.task == "" && len(e.Hosts) > 0 {
			return []runtime.Record{{Time: l.Time, Event: e}}
		}
	}
	result, ok := l.Result()
	if !ok || !f.hasHost(result.Host) || !strings.Contains(strings.ToLower(result.Task.Name), strings.ToLower(f.task)) {
		return nil
	}
	f.matched = true
	if play, waiting := f.plays[l.Attempt]; waiting {
		delete(f.plays, l.Attempt)
		return []runtime.Record{play, l.Record}
	}
	return []runtime.Record{l.Record}
}
