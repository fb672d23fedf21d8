package review

import (
	"fmt"
	"io"
	"regexp"
	"strings"
)

// A comment is the Markdown view. Quoted text is only ever in a code span or a fenced
// block, where GitHub makes no link, mention or markup of it, and never in a table or in HTML.
type comment struct {
	strings.Builder
	cut *cut // nil if nothing is left out
}

func writeMarkdown(w io.Writer, o *outline) error {
	_, err := io.WriteString(w, fit(o, func(cut *cut) string {
		c := comment{cut: cut}
		c.outline(o)
		return c.String()
	}))
	return err
}

func (c *comment) printf(format string, args ...any) { fmt.Fprintf(c, format, args...) }

// block begins a paragraph or the like, after an empty line.
func (c *comment) block(format string, args ...any) { c.printf("\n"+format+"\n", args...) }

func (c *comment) outline(o *outline) {
	if len(o.sections) == 0 {
		c.printf("**%s**\n", o.summary)
		return
	}
	c.printf("## %s\n", o.summary)
	c.block("%s", c.set(o.origin))
	if c.cut != nil {
		c.block("> **This is not the whole plan,** which is too long for a comment. The totals count all of it. To see the rest: `drover report FILE`")
	}
	for _, s := range o.sections {
		c.section(s)
	}
	c.block("### Totals\n\n%s", totalsNote)
	c.block("| steps | |\n| ---: | --- |")
	for _, t := range o.totals {
		c.printf("| %s | %s |\n", number(t.n), t.label)
	}
}

func (c *comment) section(s *section) {
	c.block("### %s\n\n%s", s.title, s.note)
	if s.folded() {
		c.block("<details><summary>%s</summary>", s.size())
		defer c.block("</details>")
	}
	missing := 0
	for _, t := range s.tasks {
		if c.cut.keepsTask(t) {
			c.task(t)
		} else {
			missing++
		}
	}
	c.leftOut(missing, "task")
}

func (c *comment) task(t *task) {
	if t.play != nil {
		c.block("#### %s", c.set(t.play))
	}
	c.block("%s", c.set(t.title))
	missing := 0
	for _, g := range t.groups {
		for i, e := range g.entries {
			if !c.cut.keepsEntry(e) {
				missing += g.hosts
				continue
			}
			if i == 0 {
				c.printf("- %s\n", c.set(g.verdict.phrase))
			}
			for _, l := range e.lines {
				c.line(l)
			}
		}
	}
	c.leftOut(missing, "step")
}

func (c *comment) leftOut(n int, noun string) {
	if n > 0 {
		c.block("*Left out here: %s.*", count(n, noun))
	}
}

func (c *comment) line(l *line) {
	c.printf("  - %s", c.set(l.phrase))
	switch {
	case len(l.diff) == 0:
		c.printf("\n")
	case !c.cut.keepsDiff(l):
		c.printf(" *(%s is left out)*\n", l.size())
	case l.folded():
		c.printf("\n    <details><summary>%s</summary>\n\n%s\n    </details>\n", l.size(), fenced(l.diff, "    "))
	default:
		c.printf("\n%s", fenced(l.diff, "    "))
	}
}

func (c *comment) set(p phrase) string {
	return p.set(func(text string) string {
		text, rest := c.cut.clip(text)
		if rest > 0 {
			return codeSpan(text) + " *(" + count(rest, "more character") + " left out)*"
		}
		return codeSpan(text)
	})
}

// GitHub's parser knows no code span of over 80 backticks, and counts a fence's only up to 255.
const mostBackticks = 16

var backticks = regexp.MustCompile("`+")

// delimit returns a run of backticks that is longer than any in text, which it changes
// only if that takes over mostBackticks.
func delimit(text string, least int) (inner, delimiter string) {
	inner = backticks.ReplaceAllStringFunc(text, func(run string) string {
		if len(run) >= mostBackticks {
			return strings.Repeat(`\u0060`, len(run))
		}
		least = max(least, len(run)+1)
		return run
	})
	return inner, strings.Repeat("`", least)
}

func codeSpan(text string) string {
	text, ticks := delimit(text, 1)
	if text == "" || strings.Trim(text, "` ") != text {
		text = " " + text + " " // a parser takes one space off each end
	}
	return ticks + text + ticks
}

func fenced(lines []string, indent string) string {
	text, fence := delimit(strings.Join(lines, "\n"+indent), 3)
	return indent + fence + "diff\n" + indent + text + "\n" + indent + fence + "\n"
}
