package review

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/runtime/internal/record/plan"
	"github.com/drover-run/drover/runtime/internal/show/output"
)

// An outline is a review in the words and the order in which people read it.
type outline struct {
	summary  string // all there is to say, if there are no sections
	tint     output.Tint
	origin   phrase
	sections []*section
	totals   []total
}

// A section holds the steps that ask for the same kind of attention.
type section struct {
	heading
	tasks []*task
	steps int // once for each host
}

func (s *section) folded() bool { return len(s.tasks) > s.foldAbove }
func (s *section) size() string { return count(s.steps, "step") + " of " + count(len(s.tasks), "task") }

// A task holds a section's consecutive steps of one task.
type task struct {
	play   phrase // if it is not that of the task before
	title  phrase
	groups []*group
}

// A group holds a task's steps that have the same hosts, and of which the same is known.
type group struct {
	verdict line
	hosts   int
	entries []*entry
}

// An entry is one step. It has no lines if its task and its group say all.
type entry struct{ lines []*line }

type line struct {
	phrase
	tint output.Tint
	diff []string // visible lines
}

const longDiff = 25 // lines

func (l *line) folded() bool { return len(l.diff) > longDiff }
func (l *line) size() string { return "a diff of " + count(len(l.diff), "line") }

func newOutline(r *plan.Review) *outline {
	o := &outline{origin: origin(r), totals: totals(r)}
	o.summary, o.tint = summary(r)
	fleet := newFleet(r.Hosts)
	var sorted [len(headings)][]plan.Step
	for _, s := range r.Steps {
		topic := topicOf(s)
		sorted[topic] = append(sorted[topic], s)
	}
	for topic, steps := range sorted {
		s := &section{heading: headings[topic]}
		if topic == wholeFiles {
			s.addFiles(r.Files, fleet)
		} else {
			s.addSteps(steps, fleet)
		}
		if len(s.tasks) > 0 {
			o.sections = append(o.sections, s)
		}
	}
	return o
}

func (s *section) addSteps(steps []plan.Step, fleet fleet) {
	type likeness struct {
		kind       plan.Kind
		outlook    plan.Outlook
		why, hosts string
	}
	var t *task
	var groups map[likeness]*group
	for i, step := range steps {
		if i == 0 || !sameTask(step, steps[i-1]) {
			t, groups = &task{title: title(step)}, map[likeness]*group{}
			if step.Play != "" && (i == 0 || step.Play != steps[i-1].Play) {
				t.play = say("play %s", step.Play)
			}
			s.tasks = append(s.tasks, t)
		}
		key := likeness{step.Kind, step.Outlook, step.Why, strings.Join(step.Hosts, "\x00")}
		g := groups[key]
		if g == nil {
			g = &group{verdict: verdict(step, fleet), hosts: len(step.Hosts)}
			groups[key], t.groups = g, append(t.groups, g)
		}
		g.entries = append(g.entries, &entry{stepLines(step)})
		s.steps += g.hosts
	}
}

func sameTask(a, b plan.Step) bool {
	return a.Play == b.Play && a.Task == b.Task && a.Place == b.Place && a.Action == b.Action && a.Handler == b.Handler
}

func (s *section) addFiles(files []plan.File, fleet fleet) {
	byPath := map[string]*task{}
	for _, f := range files {
		t := byPath[f.Path]
		if t == nil {
			t = &task{title: say("file %s", f.Path)}
			byPath[f.Path], s.tasks = t, append(s.tasks, t)
		}
		t.groups = append(t.groups, &group{
			verdict: line{phrase: say("on ").then(fleet.name(f.Hosts))},
			hosts:   len(f.Hosts),
			entries: []*entry{{[]*line{changeLine(f.Change)}}},
		})
	}
}

// A fleet is all the hosts of a plan, sorted.
type fleet []string

func newFleet(hosts []string) fleet { return slices.Sorted(slices.Values(hosts)) }

const (
	fewHosts      = 3   // are named without a count
	hostListWidth = 200 // bytes, after which hosts are only counted
)

// name says which of the fleet hosts are, as briefly as it can.
func (f fleet) name(hosts []string) phrase {
	switch n := len(hosts); {
	case n == len(f) && n > 1:
		return say("all " + count(n, "host"))
	case n <= fewHosts:
		return say("%s", output.HostList(hosts, hostListWidth))
	case n < len(f) && len(f)-n <= n/10:
		among := newFleet(hosts)
		others := slices.DeleteFunc(slices.Clone(f), func(host string) bool {
			_, found := slices.BinarySearch(among, host)
			return found
		})
		return say(count(n, "host")+" (all but %s)", output.HostList(others, hostListWidth))
	default:
		return say(count(n, "host")+" (%s)", output.HostList(hosts, hostListWidth))
	}
}
