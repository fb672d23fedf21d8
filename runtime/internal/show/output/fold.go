package output

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/drover-run/drover/runtime/internal/base/event"
)

// holdFor is the longest that a result waits for others like it.
const holdFor = 5 * time.Second

// fold has the default shape, but says what is equal on several hosts once.
type fold struct {
	*full
	progress  *progress
	now       func() time.Time
	lockstep  bool
	held      map[string]*heldStep
	failures  map[string]bool // those shown in full, in this batch
	justShown bool            // the current event was one
}

// A heldStep is a step's remarks that are not yet printed.
type heldStep struct {
	task   *event.Task
	since  time.Time
	groups []*group
	byText map[string][]*group // the nth has the hosts that said it n times
	said   map[[2]string]int   // by text and host
}

type group struct {
	remark
	delegate string
	hosts    []string
}

func newFold(p *full, progress *progress, now func() time.Time) *fold {
	f := &fold{full: p, progress: progress, now: now, held: map[string]*heldStep{}, failures: map[string]bool{}}
	p.say, p.forReading = f.say, true
	return f
}

func (f *fold) Print(e event.Event) {
	switch e := e.(type) {
	case event.PlayStart:
		f.release(0)
		clear(f.failures)
		f.lockstep = e.Lockstep
		f.play(e)
	case event.TaskStart:
		if f.lockstep {
			f.releaseIf(func(h *heldStep) bool { return h.task.Step != e.Task.Step })
			f.full.Print(e)
		}
	case event.TaskDone:
		f.justShown = false
		f.task(e)
		if e.Ignored && f.justShown {
			f.screen.line(span{cyan, "...ignoring"})
		} else if e.Ignored {
			f.hold(e.Result, remark{colour: cyan, lead: "...ignoring "})
		}
		if step := e.Task.Step; f.progress.complete(step) {
			f.releaseIf(func(h *heldStep) bool { return h.task.Step <= step })
		}
	case event.Retry:
		if e.Job == "" { // the footer tells of a job that is still running
			f.retry(e)
		}
	case event.Included:
		for _, host := range e.Hosts {
			f.hold(event.Result{Task: e.Task, Host: host}, remark{colour: cyan, lead: "included: " + e.Name + " for ", tail: includedItem(e)})
		}
	case event.Halted, event.Decision, event.Account:
		f.release(0)
		f.full.Print(e)
	case event.Recap:
		f.release(0)
		f.recap(e, f.tallies)
	default:
		f.full.Print(e)
	}
}

// say prints a failure that is news at once, and holds anything else.
func (f *fold) say(r event.Result, m remark) {
	if m.failure == "" {
		f.hold(r, m)
		return
	}
	if key := r.Task.Step + m.failure; !f.failures[key] {
		f.failures[key], f.justShown = true, true
		f.print(r.Task, who(r), m)
		return
	}
	tail, _, _ := strings.Cut(m.tail, " => ")
	if msg := message(r); msg != "" {
		tail += " " + msg
	}
	m.before, m.tail = nil, tail+" (as above)"
	f.hold(r, m)
}

func (f *fold) hold(r event.Result, m remark) {
	h := f.held[r.Task.Step]
	if h == nil {
		h = &heldStep{task: r.Task, since: f.now(), byText: map[string][]*group{}, said: map[[2]string]int{}}
		f.held[r.Task.Step] = h
	}
	if r.Delegate == r.Host {
		r.Delegate = ""
	}
	text := fmt.Sprint(m, "\x00", r.Delegate)
	n := h.said[[2]string{text, r.Host}]
	h.said[[2]string{text, r.Host}]++
	if n == len(h.byText[text]) {
		g := &group{remark: m, delegate: r.Delegate}
		h.byText[text], h.groups = append(h.byText[text], g), append(h.groups, g)
	}
	g := h.byText[text][n]
	g.hosts = append(g.hosts, r.Host)
}

// release prints the steps that have been held for age or longer, and those before them.
func (f *fold) release(age time.Duration) {
	last := ""
	for step, h := range f.held {
		if f.now().Sub(h.since) >= age {
			last = max(last, step)
		}
	}
	f.releaseIf(func(h *heldStep) bool { return h.task.Step <= last })
}

func (f *fold) releaseIf(due func(*heldStep) bool) {
	var steps []*heldStep
	for step, h := range f.held {
		if due(h) {
			steps = append(steps, h)
			delete(f.held, step)
		}
	}
	slices.SortFunc(steps, func(a, b *heldStep) int { return cmp.Compare(a.task.Step, b.task.Step) })
	for _, h := range steps {
		for _, g := range h.groups {
			names := f.names(g.hosts, g.failure != "")
			if g.delegate != "" {
				names += " -> " + g.delegate
			}
			f.print(h.task, "["+names+"]"+counted(g.hosts), g.remark)
		}
	}
}

// names lists hosts in part of a line, or all of them if they failed.
func (f *fold) names(hosts []string, all bool) string {
	if all {
		return HostList(hosts, math.MaxInt)
	}
	return HostList(hosts, f.screen.width-36)
}

func counted(hosts []string) string {
	if len(hosts) < 4 {
		return ""
	}
	return fmt.Sprintf(" (%d hosts)", len(hosts))
}

// tallies prints a line for each set of hosts with the same counts, failures last.
// It leaves out the zeros.
func (f *fold) tallies(all []event.Tally) {
	var order []event.Tally
	hosts := map[event.Tally][]string{}
	for _, t := range all {
		host := t.Host
		if t.Host = ""; hosts[t] == nil {
			order = append(order, t)
		}
		hosts[t] = append(hosts[t], host)
	}
	slices.SortStableFunc(order, func(a, b event.Tally) int { return cmp.Compare(a.Failed+a.Unreachable, b.Failed+b.Unreachable) })
	for _, t := range order {
		t.Host = f.names(hosts[t], t.Failed+t.Unreachable > 0) + counted(hosts[t])
		line := recapLine(t, false)
		if len(t.Host) > recapNameWidth {
			f.screen.line(line[0])
			line[0].text = strings.Repeat(" ", recapNameWidth)
		}
		f.screen.line(line...)
	}
}

// message returns the first line of a result's msg.
func message(r event.Result) string {
	text, _ := r.Values.At("msg").(string)
	first, _, _ := strings.Cut(text, "\n")
	return first
}
