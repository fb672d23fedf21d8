package plan

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/load/source"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/run/engine"
)

// moves are the ways in which things are no longer as planned, each with its hosts.
type moves struct {
	what  []string
	hosts map[string][]string
}

func (m *moves) add(host, format string, args ...any) {
	what := fmt.Sprintf(format, args...)
	if m.hosts == nil {
		m.hosts = map[string][]string{}
	}
	if _, known := m.hosts[what]; !known {
		m.what, m.hosts[what] = append(m.what, what), nil
	}
	if host != "" {
		m.hosts[what] = append(m.hosts[what], host)
	}
}

// err names the first of the moves, or is nil if there is none.
func (m *moves) err(id string) error {
	const mostMoves, mostHosts = 30, 5
	if m.what == nil {
		return nil
	}
	var text strings.Builder
	for _, what := range m.what[:min(len(m.what), mostMoves)] {
		text.WriteString("\n  ")
		if hosts := sorted(m.hosts[what]); len(hosts) > mostHosts {
			fmt.Fprintf(&text, "on %s and %d more: ", strings.Join(hosts[:mostHosts], ", "), len(hosts)-mostHosts)
		} else if hosts != nil {
			fmt.Fprintf(&text, "on %s: ", strings.Join(hosts, ", "))
		}
		text.WriteString(strings.ReplaceAll(what, "\n", `\n`))
	}
	if more := len(m.what) - mostMoves; more > 0 {
		fmt.Fprintf(&text, "\n  and %d more", more)
	}
	return problem.New("nothing was changed, since plan %s no longer holds:%s", id, text.String()).Fix("make a new plan, and review it")
}

// CheckProject says what has moved in the project, its plugins and its variables. Typed are
// the variables that no file holds. It reads no playbook, and reaches no host.
func (p *Plan) CheckProject(loaded *project.Project, typed []string) error {
	held, needs := p.Typed()
	if needs = slices.DeleteFunc(needs, func(name string) bool { _, ok := loaded.ExtraVars.Find(name); return ok }); len(needs) > 0 {
		return problem.New("plan %s was made with values for %s, which it does not hold", p.ID, strings.Join(needs, ", ")).
			Fix("give them again: -e %s=...", strings.Join(needs, "=... -e "))
	}
	var m moves
	b, here := &p.basis, newAtlas(nil)
	for _, name := range slices.Sorted(maps.Keys(b.Files)) {
		switch now, _ := b.Files[name].read(p.ID, here.local(name)); now {
		case b.Files[name].Mark:
		case "":
			m.add("", "the file %s is gone", name)
		default:
			m.add("", "the file %s has changed", name)
		}
	}
	plugins := loaded.Plugins.Hashes()
	for _, name := range union(b.Plugins, plugins) {
		if b.Plugins[name] != plugins[name] {
			m.add("", "the plugin module %s is not the one that was planned with", name)
		}
	}
	for _, name := range sorted(slices.AppendSeq(slices.Clone(typed), maps.Keys(held))) {
		v, _ := loaded.ExtraVars.Find(name)
		if _, planned := b.Typed[name]; !planned {
			m.add("", "the variable %s was not given then", name)
		} else if held[name] != nil && !bytes.Equal(held[name], typedValue(v)) {
			m.add("", "the variable %s was %s then", name, held[name])
		}
	}
	if s := loaded.Settings; !slices.Equal(s.Tags, b.Tags) || !slices.Equal(s.SkipTags, b.SkipTags) {
		m.add("", "the tags were %q then, and those to skip %q", b.Tags, b.SkipTags)
	}
	return m.err(p.ID)
}

func union[K cmp.Ordered, V any](a, b map[K]V) []K {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))))
}

// Confirm makes the plan again, unseen, and says what has moved on the hosts. If nothing has, it
// returns what the run may do. Afterwards loaded is fit for that run.
func (p *Plan) Confirm(ctx context.Context, loaded *project.Project, books []*playbook.Playbook, o engine.Options) (*Permits, error) {
	reran := map[key]bool{}
	for s, host := range p.each {
		if again, known := reran[s.key(host)]; s.Kind == Ran {
			reran[s.key(host)] = s.Outlook == NoChange && (again || !known)
		}
	}
	w := newPlanner(loaded, books, o.World, reran)
	o.Events = nil
	code, err := w.run(ctx, o)
	if err != nil {
		return nil, problem.Exit(code, err)
	}
	now := &Plan{Review: w.review(), basis: w.targets(p.ID)}
	var m moves
	for s, host := range now.each {
		if s.Kind == Failed {
			m.add(host, "%s fails now: %s", s.name(), s.Why)
		}
	}
	if !now.Failed() {
		for _, path := range slices.Sorted(slices.Values(loaded.Reader.Parsed())) {
			if _, known := p.basis.Files[w.portable(path)]; !known && source.Lasting(path) {
				m.add("", "the file %s is new to the run", w.portable(path))
			}
		}
		p.compareHosts(now, &m)
		p.compareSteps(now, &m)
	}
	if err := m.err(p.ID); err != nil {
		return nil, problem.Exit(max(code, problem.ExitError), err)
	}
	return p.permits(w), nil
}

// each yields every step for each of its hosts.
func (r *Review) each(yield func(*Step, string) bool) {
	for i := range r.Steps {
		for _, host := range r.Steps[i].Hosts {
			if !yield(&r.Steps[i], host) {
				return
			}
		}
	}
}

func (s *Step) name() string { return fmt.Sprintf("%q (%s)", s.Task, s.Place) }

func (p *Plan) compareHosts(now *Plan, m *moves) {
	then := &p.basis
	for _, number := range union(then.Plays, now.basis.Plays) {
		was, is := cmp.Or(then.Plays[number], new(cast)), cmp.Or(now.basis.Plays[number], new(cast))
		for _, host := range sorted(slices.Concat(was.Hosts, is.Hosts)) {
			_, before := slices.BinarySearch(was.Hosts, host)
			if _, still := slices.BinarySearch(is.Hosts, host); !still {
				m.add(host, "the play %q is no longer for this host", was.Name)
			} else if !before {
				m.add(host, "the play %q was not for this host", is.Name)
			}
		}
	}
	for _, host := range slices.Sorted(maps.Keys(then.Machines)) {
		if machine, seen := now.basis.Machines[host]; seen && machine != then.Machines[host] {
			m.add(host, "this is another machine: its address, host key, machine-id or container is new")
		}
	}
	for _, host := range slices.Sorted(maps.Keys(then.Found)) {
		for _, path := range slices.Sorted(maps.Keys(then.Found[host])) {
			if found, seen := now.basis.Found[host][path]; seen && found != then.Found[host][path] {
				m.add(host, "%s has changed", path)
			}
		}
	}
}

// A deal is one thing that a step says it will do.
type deal struct {
	Change
	args    string
	certain bool // the call is known to change something
}

// dealsOf returns those of each task on each host, and the tasks that rest on guesses.
func dealsOf(r *Review) (deals map[key][]deal, steps map[key]*Step, guessed map[key]bool) {
	deals, steps, guessed = map[key][]deal{}, map[key]*Step{}, map[key]bool{}
	for s, host := range r.each {
		k := s.key(host)
		steps[k], guessed[k] = s, guessed[k] || s.standing.Grade >= outside.Guessed
		for _, c := range s.Changes {
			deals[k] = append(deals[k], deal{Change: c})
		}
		if s.Args != "" {
			deals[k] = append(deals[k], deal{args: s.Args, certain: s.Outlook == WillChange})
		}
	}
	return deals, steps, guessed
}

// compareSteps passes over what rested on a guess, since that is known only at apply.
func (p *Plan) compareSteps(now *Plan, m *moves) {
	planned, plannedSteps, guessed := dealsOf(&p.Review)
	found, _, guessedNow := dealsOf(&now.Review)
	// The project may be in another folder, which shows in the names of its files.
	relocate := strings.NewReplacer(p.basis.Dir+"/", now.basis.Dir+"/", p.basis.Dir, now.basis.Dir).Replace
	done := map[key]bool{}
	for _, r := range []*Review{&p.Review, &now.Review} {
		for s, host := range r.each {
			k := s.key(host)
			if done[k] || guessed[k] || plannedSteps[k] == nil && guessedNow[k] {
				continue
			}
			done[k] = true
			was, is := planned[k], found[k]
			if slices.Equal(was, is) {
				continue
			}
			for i, d := range was {
				if !slices.Contains(is, d) {
					d.args, d.Path, d.After, d.Diff = relocate(d.args), relocate(d.Path), relocate(d.After), relocate(d.Diff)
					was[i] = d
				}
			}
			if how := difference(was, is); how != "" {
				m.add(host, "%s %s", s.name(), how)
			}
		}
	}
}

// difference says how two lists of a task's deals differ, in any order, or is "".
func difference(was, is []deal) string {
	count := map[deal]int{}
	for _, d := range was {
		count[d]++
	}
	for _, d := range is {
		if count[d]--; count[d] >= 0 {
			continue
		}
		i := slices.IndexFunc(was, func(old deal) bool { return old.What == d.What && old.Path == d.Path })
		switch {
		case i < 0:
			return "would now " + d.String()
		case d.args == "":
			return "would " + d.String() + ", which is not as planned"
		case slices.Contains(was, deal{args: d.args, certain: !d.certain}):
			return "finds its host otherwise than it was"
		}
		return "would run with other arguments: " + d.args
	}
	for _, d := range was {
		if count[d] > 0 {
			return "would no longer " + d.String()
		}
	}
	return ""
}

func (d deal) String() string {
	if d.args != "" {
		return "run, with " + d.args
	}
	return describe(d.What, d.Path, d.Before, d.After)
}

// describe puts a change in words that go on from "would".
func describe(what What, path, from, to string) string {
	switch what {
	case Mode, Owner:
		return fmt.Sprintf("change the %s of %s from %s to %s", what, path, from, to)
	case Times:
		return "set the times of " + path
	case Mkdir:
		return "make the directory " + path
	case Link:
		return "link " + path + " to " + to
	}
	return string(what) + " " + path
}
