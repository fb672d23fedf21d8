package output

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/drover-run/drover/runtime/internal/base/event"
)

// The footer's size.
const (
	footerTasks = 3
	footerHosts = 4 // for each task
	barWidth    = 20
)

// progress follows where a batch's hosts are.
type progress struct {
	left    int // hosts that have not failed
	gone    map[string]bool
	steps   map[string]*stepProgress
	running map[string]*hostProgress
	latest  *stepProgress

	errand   int    // hosts of the handler that the strategy ran last
	decision string // its last that is worth showing
}

type stepProgress struct {
	task     *event.Task
	began    time.Time
	expected int
	done     int
	ended    [event.Unreachable + 1]int
}

type hostProgress struct {
	name         string
	step         *stepProgress
	began        time.Time
	items, tries int
}

func (p *progress) note(e event.Event, now time.Time) {
	switch e := e.(type) {
	case event.PlayStart:
		*p = progress{left: len(e.Hosts), gone: map[string]bool{}, steps: map[string]*stepProgress{}, running: map[string]*hostProgress{}}
	case event.Recap:
		p.latest, p.decision = nil, ""
	case event.Decision:
		if e.Kind == event.DecisionHandler {
			p.errand = len(e.Hosts)
		} else if e.Notable() && e.Kind != event.DecisionMark {
			p.decision = e.String()
		}
	case event.TaskStart:
		if p.latest = p.steps[e.Task.Step]; p.latest == nil {
			p.latest = &stepProgress{task: e.Task, began: now, expected: p.left}
			if e.Task.Errand {
				p.latest.expected = p.errand
			}
			p.steps[e.Task.Step] = p.latest
		}
		p.running[e.Host] = &hostProgress{name: e.Host, step: p.latest, began: now}
	case event.ItemDone:
		if h := p.running[e.Host]; h != nil {
			h.items, h.tries = h.items+1, 0
		}
	case event.Retry:
		if h := p.running[e.Host]; h != nil && e.Job == "" {
			h.tries++
		}
	case event.TaskDone:
		if h := p.running[e.Host]; h != nil {
			h.step.done++
			h.step.ended[e.Status]++
		}
		delete(p.running, e.Host)
		if failed(e.Result) && !e.Ignored && !e.Rescued && !e.Task.Errand && !p.gone[e.Host] {
			p.gone[e.Host] = true
			p.left--
		}
	}
}

// complete reports whether as many hosts have ended a step as could be expected to.
func (p *progress) complete(step string) bool {
	s := p.steps[step]
	return s != nil && s.done >= s.expected
}

// footer returns lines about the earliest tasks under way, and the hosts that
// have been at each the longest.
func (p *progress) footer(now time.Time) (lines [][]span) {
	if p.decision != "" {
		lines = append(lines, []span{{magenta, p.decision}})
	}
	waiting := map[*stepProgress][]*hostProgress{}
	for _, h := range p.running {
		waiting[h.step] = append(waiting[h.step], h)
	}
	if len(waiting) == 0 && p.latest != nil {
		waiting[p.latest] = nil
	}
	steps := slices.SortedFunc(maps.Keys(waiting), func(a, b *stepProgress) int { return cmp.Compare(a.task.Step, b.task.Step) })
	for i, s := range steps {
		if i == footerTasks {
			return append(lines, []span{{grey, fmt.Sprintf("and %d later tasks", len(steps)-i)}})
		}
		hosts := waiting[s]
		lines = append(lines, []span{{bold, strings.TrimSpace(s.task.Name)}, {plain, "  " + clock(now.Sub(s.began))}}, s.bar(len(hosts)))
		if len(hosts) > 0 {
			lines = append(lines, []span{{plain, "  waiting for " + longest(hosts, now)}})
		}
	}
	return lines
}

func (s *stepProgress) bar(running int) []span {
	total := max(s.expected, s.done+running, 1)
	filled := barWidth * s.done / total
	line := []span{{plain, fmt.Sprintf("  [%s%s] %d/%d", strings.Repeat("#", filled), strings.Repeat(".", barWidth-filled), s.done, total)}}
	for status, n := range s.ended {
		if n > 0 {
			line = append(line, span{tints[status], fmt.Sprintf("  %s=%d", event.Status(status), n)})
		}
	}
	return append(line, span{plain, fmt.Sprintf("  running=%d", running)})
}

func longest(hosts []*hostProgress, now time.Time) string {
	slices.SortFunc(hosts, func(a, b *hostProgress) int { return cmp.Or(a.began.Compare(b.began), cmp.Compare(a.name, b.name)) })
	var names []string
	for _, h := range hosts[:min(len(hosts), footerHosts)] {
		text := h.name + " " + clock(now.Sub(h.began))
		if h.items > 0 {
			text += fmt.Sprintf(" (item %d)", h.items+1)
		}
		if h.tries > 0 {
			text += fmt.Sprintf(" (try %d)", h.tries+1)
		}
		names = append(names, text)
	}
	text := strings.Join(names, ", ")
	if more := len(hosts) - len(names); more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return text
}

func clock(d time.Duration) string { return d.Truncate(time.Second).String() }
