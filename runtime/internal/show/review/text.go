package review

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/drover-run/drover/runtime/internal/show/output"
)

// A printer writes one line of text. Every line begins with drover's own words, or with
// the bar before a diff, so no quoted text can pass for one.
type printer func(output.Tint, string)

func writeText(w io.Writer, o *outline) error {
	if sheet, ok := w.(output.Sheet); ok {
		if sheet.IsTerminal() {
			o.sections = foldedFirst(o.sections)
		}
		printer(sheet.Line).outline(o)
		return sheet.Flush()
	}
	buffer := bufio.NewWriter(w)
	printer(func(_ output.Tint, text string) { fmt.Fprintln(buffer, text) }).outline(o)
	return buffer.Flush()
}

// foldedFirst is for a terminal, which is read from its end: what other views fold scrolls away.
func foldedFirst(sections []*section) []*section {
	var folded, open []*section
	for _, s := range sections {
		if s.folded() {
			folded = slices.Insert(folded, 0, s)
		} else {
			open = append(open, s)
		}
	}
	return append(folded, open...)
}

func (p printer) outline(o *outline) {
	if len(o.sections) > 0 {
		p(output.Plain, o.origin.String())
		for _, s := range o.sections {
			p.heading(s.title, s.note)
			for _, t := range s.tasks {
				p.task(t, s.quiet)
			}
		}
		p.heading("Totals", totalsNote)
		for _, t := range o.totals {
			p(output.Plain, fmt.Sprintf("%9s  %s", number(t.n), t.label))
		}
		p(output.Plain, "")
	}
	p(o.tint, o.summary)
}

func (p printer) heading(title, note string) {
	p(output.Plain, "")
	p(output.Strong, "== "+title+" "+strings.Repeat("=", 75-len(title)))
	p(output.Faint, note)
	p(output.Plain, "")
}

func (p printer) task(t *task, quiet bool) {
	if t.play != nil {
		p(output.Faint, t.play.String())
	}
	if quiet {
		p.quietTask(t)
		return
	}
	p(output.Strong, "  "+t.title.String())
	for _, g := range t.groups {
		p(g.verdict.tint, "    "+g.verdict.String())
		for _, e := range g.entries {
			for _, l := range e.lines {
				p(l.tint, "      "+l.String())
				for _, text := range l.diff {
					p(output.DiffTint(text), "        | "+text)
				}
			}
		}
	}
}

// quietTask gives each group one line. Its steps have no changes, and so no diffs.
func (p printer) quietTask(t *task) {
	for _, g := range t.groups {
		parts := []string{t.title.String() + " " + g.verdict.String()}
		for _, e := range g.entries {
			for _, l := range e.lines {
				parts = append(parts, l.String())
			}
		}
		p(output.Faint, "  "+strings.Join(parts, "; "))
	}
}
