package output

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/show/timeline"
)

// The lengths of a profile's lists.
const (
	slowTasks    = 20
	slowHosts    = 5
	slowBarriers = 5
)

// A Profile says, when the run is over, where its time went.
type Profile struct {
	screen *Screen
	now    func() time.Time
	began  time.Time

	tasks   map[taskKey]*taskTime
	hosts   map[string]time.Duration
	started map[string]time.Time // by host
	batch   timeline.Batch
	forks   int
	losses  []loss
	recap   *event.Recap
}

type taskKey struct {
	pos  problem.Pos
	name string
}

type taskTime struct {
	taskKey
	running, runs       int
	since               time.Time
	busy, work, longest time.Duration // busy: while any host ran it
	slowest             string
}

type loss struct {
	time time.Duration
	last timeline.Span
}

// NewProfile returns a Profile whose clock starts now.
func NewProfile(screen *Screen, now func() time.Time) *Profile {
	return &Profile{
		screen: screen, now: now, began: now(),
		tasks: map[taskKey]*taskTime{}, hosts: map[string]time.Duration{}, started: map[string]time.Time{},
	}
}

// Print implements [Printer].
func (p *Profile) Print(e event.Event) {
	switch e := e.(type) {
	case event.PlayStart:
		p.endBatch()
		p.forks = e.Forks
	case event.TaskStart:
		now, t := p.now(), p.task(e.Task)
		if t.running++; t.running == 1 {
			t.since = now
		}
		p.started[e.Host] = now
	case event.TaskDone:
		p.done(e)
	case event.Recap:
		p.recap = &e
	}
}

func (p *Profile) task(t *event.Task) *taskTime {
	key := taskKey{t.Pos, t.Name}
	if p.tasks[key] == nil {
		p.tasks[key] = &taskTime{taskKey: key}
	}
	return p.tasks[key]
}

func (p *Profile) done(e event.TaskDone) {
	start, ok := p.started[e.Host]
	if !ok {
		return
	}
	delete(p.started, e.Host)
	now, t := p.now(), p.task(e.Task)
	took := now.Sub(start)
	t.busy, t.since = t.busy+now.Sub(t.since), now
	t.running, t.runs, t.work = t.running-1, t.runs+1, t.work+took
	if took >= t.longest {
		t.longest, t.slowest = took, e.Host
	}
	p.hosts[e.Host] += took
	p.batch.Add(timeline.Span{Step: e.Task.Step, Task: e.Task.Name, Host: e.Host, Start: start, End: now})
}

func (p *Profile) endBatch() {
	for _, b := range p.batch.Barriers() {
		p.losses = append(p.losses, loss{b.Lost(p.forks), b.Last})
	}
	p.batch = timeline.Batch{}
}

// Finish implements [Finisher].
func (p *Profile) Finish(int) error {
	if p.recap == nil && len(p.hosts) == 0 {
		return nil
	}
	p.endBatch()
	p.screen.banner("PROFILE")
	p.printTasks()
	p.printHosts()
	p.printBarriers()
	p.printf("\nThe run took %s", seconds(p.now().Sub(p.began)))
	if p.recap != nil {
		p.screen.Println(traffic(*p.recap))
	}
	return nil
}

func (p *Profile) printf(format string, args ...any) { p.screen.Println(fmt.Sprintf(format, args...)) }

func (p *Profile) printTasks() {
	tasks := slices.DeleteFunc(slices.Collect(maps.Values(p.tasks)), func(t *taskTime) bool { return t.runs == 0 })
	slices.SortFunc(tasks, func(a, b *taskTime) int { return cmp.Or(cmp.Compare(b.busy, a.busy), cmp.Compare(a.name, b.name)) })
	p.printf("Slowest tasks\n%10s %9s %9s", "elapsed", "mean", "longest")
	for _, t := range tasks[:min(len(tasks), slowTasks)] {
		p.printf("%10s %9s %9s  %s (%s), longest on %s",
			seconds(t.busy), seconds(t.work/time.Duration(t.runs)), seconds(t.longest), t.name, ShortPlace(t.pos), t.slowest)
	}
}

func (p *Profile) printHosts() {
	hosts := slices.SortedFunc(maps.Keys(p.hosts), func(a, b string) int {
		return cmp.Or(cmp.Compare(p.hosts[b], p.hosts[a]), cmp.Compare(a, b))
	})
	p.printf("\nSlowest hosts, by their time in tasks")
	for _, host := range hosts[:min(len(hosts), slowHosts)] {
		p.printf("%10s  %s", seconds(p.hosts[host]), host)
	}
}

func (p *Profile) printBarriers() {
	var total time.Duration
	for _, l := range p.losses {
		total += l.time
	}
	slices.SortStableFunc(p.losses, func(a, b loss) int { return cmp.Compare(b.time, a.time) })
	p.printf("\nTime lost at barriers: %s", seconds(total))
	for _, l := range p.losses[:min(len(p.losses), slowBarriers)] {
		if l.time >= 5*time.Millisecond { // less would print as nothing
			p.printf("%10s  waiting for %s at %s", seconds(l.time), l.last.Host, l.last.Task)
		}
	}
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.2fs", d.Seconds()) }

func traffic(e event.Recap) string {
	text := fmt.Sprintf("%d handshakes, %d round trips", e.Handshakes, e.RoundTrips)
	if ahead := e.ReadAhead; ahead.Hints > 0 {
		text += fmt.Sprintf("; read-ahead answered %d requests, and guessed %d in vain", ahead.Used, ahead.Hints-ahead.Used)
	}
	return text
}
