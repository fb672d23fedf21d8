package client

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"go.temporal.io/api/serviceerror"
	"golang.org/x/sync/errgroup"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
)

// A Drift is a host that its job's latest plan would change.
type Drift struct {
	Job     string    `json:"job"`
	Host    string    `json:"host"`
	Since   time.Time `json:"since"`    // of the first plan in the unbroken row that has found so
	AtLeast bool      `json:"at_least"` // the history reaches no further back
	Launch  string    `json:"launch"`   // the ID of the latest
}

// lookBack is how many of a job's earlier plans are read for the hosts on which the latest has failed.
// Without a bound, one dead host would have the whole history read.
const lookBack = 48

// maxReads is how many histories are read at once.
const maxReads = 8

// Drifts returns the hosts that have drifted, by job and host. A plan finds drift, and a later plan that is
// clean ends it, as does a run that succeeds. A launch with tags does neither, since it sees only some tasks.
func Drifts(ctx context.Context, c *launch.Cluster) ([]Drift, error) {
	listed, err := c.Summaries(ctx)
	if err != nil {
		return nil, err
	}
	return drifts(listed, func(run launch.Run) (finding, error) {
		r, err := c.Read(ctx, run)
		if _, expired := errors.AsType[*serviceerror.NotFound](err); expired {
			return finding{}, nil
		} else if err != nil {
			return finding{}, err
		}
		return findingOf(r), nil
	})
}

// A finding is what one launch tells of drift.
type finding struct {
	job     string
	hosts   []string        // all that it was for
	drifted map[string]bool // has only the hosts that it could judge
}

func findingOf(r *launch.Record) finding {
	s := launch.Summarize(r.Signed)
	f := finding{job: s.Job, hosts: r.Hosts, drifted: map[string]bool{}}
	switch {
	case s.Tagged:
	case s.Plan:
		planned, drifted := r.Drift()
		for _, host := range planned {
			_, f.drifted[host] = slices.BinarySearch(drifted, host)
		}
	case s.Changes:
		for _, h := range r.Results() {
			if h.State == launch.Succeeded || h.State == launch.Untouched {
				f.drifted[h.Host] = false
			}
		}
	}
	return f
}

// A trail is the launches that may tell of one job's drift, newest first.
type trail struct {
	job      string
	launches []launch.Listed
	read     func(launch.Run) (finding, error)
	plans    map[launch.Run]finding // those that were read for suspects
}

func drifts(listed []launch.Listed, read func(launch.Run) (finding, error)) (all []Drift, err error) {
	// A plan that began before a run had ended may have seen what that then mended.
	when := func(l launch.Listed) time.Time {
		if l.Plan {
			return l.Started
		}
		return l.Closed
	}
	slices.SortFunc(listed, func(a, b launch.Listed) int { return when(b).Compare(when(a)) })
	planned := map[string]bool{}
	for _, l := range listed {
		if l.Plan {
			planned[l.Job] = true
		}
	}
	for _, job := range slices.Sorted(maps.Keys(planned)) {
		t := trail{job: job, read: read, plans: map[launch.Run]finding{}}
		for _, l := range listed {
			if l.Job == "" || l.Job == job && !l.Tagged && (l.Plan || l.Changes) {
				t.launches = append(t.launches, l)
			}
		}
		suspects, err := t.suspects()
		if err != nil {
			return nil, err
		}
		found, err := t.trace(suspects)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

func (t *trail) finding(l launch.Listed) (f finding, err error) {
	f, known := t.plans[l.Run]
	if !known {
		f, err = t.read(l.Run)
	}
	if f.job != t.job {
		return finding{}, err
	}
	return f, err
}

func (t *trail) findings(batch []launch.Listed) ([]finding, error) {
	findings := make([]finding, len(batch))
	var reading errgroup.Group
	for i, l := range batch {
		reading.Go(func() (err error) {
			findings[i], err = t.finding(l)
			return err
		})
	}
	return findings, reading.Wait()
}

// suspects returns the hosts whose latest plan would change them. It reads the latest plan of each limit,
// back to one that had none, and earlier ones only for the hosts on which those failed.
func (t *trail) suspects() (map[string]bool, error) {
	drifted, unjudged, scopes := map[string]bool{}, map[string]bool{}, map[string]bool{}
	spare := lookBack
	for _, l := range t.launches {
		latest := !scopes[l.Scope] && !scopes[""]
		if !l.Plan || !latest && (len(unjudged) == 0 || spare == 0) {
			continue
		}
		f, err := t.finding(l)
		if err != nil {
			return nil, err
		}
		if t.plans[l.Run] = f; len(f.hosts) == 0 { // it was refused, or never got to its hosts
			continue
		}
		if scopes[l.Scope] = true; !latest {
			spare--
		}
		for _, host := range f.hosts {
			if _, known := drifted[host]; known || !latest && !unjudged[host] {
				continue
			}
			if would, judged := f.drifted[host]; judged {
				drifted[host] = would
				delete(unjudged, host)
			} else {
				unjudged[host] = true
			}
		}
	}
	maps.DeleteFunc(drifted, func(_ string, would bool) bool { return !would })
	return drifted, nil
}

// trace reads back until each suspect was last seen in order.
func (t *trail) trace(open map[string]bool) ([]Drift, error) {
	rows := map[string]Drift{}
	// Most rows are short, so the batches begin small.
	for rest, n := t.launches, 1; len(rest) > 0 && len(open) > 0; n = min(2*n, maxReads) {
		batch := rest[:min(n, len(rest))]
		rest = rest[len(batch):]
		findings, err := t.findings(batch)
		if err != nil {
			return nil, err
		}
		for i, l := range batch {
			for host := range open {
				if drifted, judged := findings[i].drifted[host]; drifted {
					rows[host] = Drift{Job: t.job, Host: host, Since: l.Started, Launch: cmp.Or(rows[host].Launch, l.ID)}
				} else if judged {
					delete(open, host)
				}
			}
		}
	}
	var found []Drift
	for _, host := range slices.Sorted(maps.Keys(rows)) {
		row := rows[host]
		row.AtLeast = open[host]
		found = append(found, row)
	}
	return found, nil
}
