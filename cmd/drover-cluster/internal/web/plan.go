package web

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/drover-run/drover/runtime"
)

// A page has up to cardsShown cards of up to linesShown lines each.
const (
	cardsShown = 25
	linesShown = 200
	namesShown = 8
)

// A plan is a review, laid out.
type plan struct {
	*runtime.Review
	Changing int // hosts on which something will or may change
	parts    []section
}

// A section is a step of a plan, or the sum of the changes to a file.
type section struct {
	N                   int
	Title, Place, Badge string
	Caveat              string
	Tone                string // a word of the census, for its colour
	hosts               []string
	lines               []line
}

// A line's Kind is "change", "note", "hunk", "added", "removed" or "same".
type line struct{ Kind, Text string }

// A card is as much of a section as is shown at once.
type card struct {
	section
	Lines     []line
	Continued bool
}

// Names returns the first few hosts.
func (s section) Names() string { return strings.Join(s.hosts[:min(len(s.hosts), namesShown)], ", ") }

// More returns the number of hosts that Names leaves out.
func (s section) More() int { return max(0, len(s.hosts)-namesShown) }

func layOut(review *runtime.Review) *plan {
	p := &plan{Review: review, Changing: len(review.Drifted(false))}
	for _, step := range review.Steps {
		s := section{N: len(p.parts), Title: cmp.Or(step.Task, step.Action), Place: step.Place, hosts: step.Hosts}
		kind := kinds[string(step.Kind)]
		s.Badge, s.Caveat, s.Tone = cmp.Or(kind.badge, string(step.Kind)), kind.caveat, kind.tone
		if step.Outlook == "no_change" && step.Kind != "failed" {
			s.Badge += ", and counts as no change"
		} else if step.Outlook == "change" && step.Kind != "certain" && step.Kind != "failed" {
			s.Badge += ", and counts as a certain change"
		}
		if step.Item != "" {
			s.Title += " (" + step.Item + ")"
		}
		if step.Handler {
			s.Title = "Handler: " + s.Title
		}
		if step.Args != "" {
			s.lines = append(s.lines, line{"change", step.Action + " " + step.Args})
		}
		if step.Why != "" {
			s.lines = append(s.lines, line{"note", step.Why})
		}
		for _, c := range step.Changes {
			s.add(string(c.What), c.Path, c.On, c.Before, c.After, c.Withheld, c.Diff)
		}
		p.parts = append(p.parts, s)
	}
	for _, f := range review.Files {
		s := section{N: len(p.parts), Title: f.Path, Badge: "all steps together", hosts: f.Hosts}
		s.add(string(f.What), f.Path, f.On, f.Before, f.After, f.Withheld, f.Diff)
		p.parts = append(p.parts, s)
	}
	return p
}

// kinds has the words for each kind of step, and what to approve one permits.
var kinds = map[string]struct{ badge, caveat, tone string }{
	"certain":  {"certain", "", "changed"},
	"will_run": {"will run", "The plan cannot see all that it does, so what it shows is a forecast.", "running"},
	"at_apply": {"known only at apply", "Apply lets this step do anything, so what it shows is a forecast.", "unknown"},
	"ran":      {"ran for this plan", "It has check_mode: false, so it has run already, and apply runs it again.", "running"},
	"failed":   {"failed", "The plan cannot be applied.", "failed"},
}

func (s *section) add(what, path, on, before, after, withheld, diff string) {
	text := what + " " + path
	if on != "" {
		text += " on " + on
	}
	if before != "" {
		text += fmt.Sprintf(": %s → %s", before, cmp.Or(after, "none"))
	} else if after != "" {
		text += ": " + after
	}
	s.lines = append(s.lines, line{"change", text})
	if withheld != "" {
		s.lines = append(s.lines, line{"note", "No diff is shown: " + withheld})
	}
	for text := range strings.Lines(diff) {
		s.lines = append(s.lines, line{cmp.Or(diffKinds[text[0]], "same"), strings.TrimSuffix(text, "\n")})
	}
}

var diffKinds = map[byte]string{'+': "added", '-': "removed", '@': "hunk", '\\': "hunk"}

// cards returns all that the plan has for a host, or with "" for every one.
func (p *plan) cards(host string) (cards []card) {
	for _, part := range p.parts {
		if host != "" && !has(part.hosts, host) {
			continue
		}
		first := min(len(part.lines), linesShown)
		cards = append(cards, card{part, part.lines[:first], false})
		for lines := range slices.Chunk(part.lines[first:], linesShown) {
			cards = append(cards, card{part, lines, true})
		}
	}
	return cards
}

// planOf returns the plan that goes with a snapshot, and so with its questions, or nil.
func (s *site) planOf(ctx context.Context, l *snapshot) (*plan, error) {
	if l.Plans == "" {
		return nil, nil
	}
	// A launch's plans are only ever added to, and it asks only once it has them all.
	return s.plans.get(ctx, l.ID+l.Plans, func(ctx context.Context) (*plan, error) {
		record, err := s.read(ctx, l.ID)
		if err != nil {
			return nil, err
		}
		review, err := s.client.Review(ctx, record)
		if review == nil || err != nil {
			return nil, err
		}
		return layOut(review), nil
	})
}

type planTab struct {
	*plan
	Cards   []card
	Window  window
	Missing int // slices that have made no plan
}

func (s *site) plan(ctx context.Context, v view, l *snapshot) (any, bool, error) {
	p, err := s.planOf(ctx, l)
	if p == nil {
		return nil, false, err
	}
	t := planTab{plan: p, Missing: l.Unplanned}
	t.Cards, t.Window = windowOf(v, p.cards(strings.TrimSpace(v.Query.Get("host"))), cardsShown, false)
	return t, false, nil
}
