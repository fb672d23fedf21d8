package review

import (
	_ "embed"
	"fmt"
	"html"
	"io"
	"strings"

	"github.com/drover-run/drover/runtime/internal/show/output"
	"github.com/drover-run/drover/runtime/internal/show/report"
)

//go:embed page.css
var style string

var classes = map[output.Tint]string{
	output.Added: "added", output.Removed: "removed", output.Changed: "changed", output.Unsure: "unsure", output.Alarm: "alarm",
}

// A page is the body of the HTML view. It has no script.
type page struct{ strings.Builder }

func writePage(w io.Writer, o *outline) error {
	var p page
	p.printf("<body>\n<h1>%s</h1>\n<p class=\"summary %s\">%s</p>\n", markup(o.origin), classes[o.tint], o.summary)
	for _, s := range o.sections {
		p.section(s)
	}
	if len(o.sections) > 0 {
		p.printf("<h2>Totals</h2>\n<p class=\"note\">%s</p>\n<table>\n", totalsNote)
		for _, t := range o.totals {
			p.printf("<tr><td>%s</td><td>%s</td></tr>\n", number(t.n), t.label)
		}
		p.printf("</table>\n")
	}
	return report.Frame{Title: "drover plan: " + o.summary, Style: style, Body: p.String()}.Write(w)
}

func (p *page) printf(format string, args ...any) { fmt.Fprintf(p, format, args...) }

func markup(p phrase) string {
	return p.set(func(text string) string { return "<code>" + html.EscapeString(text) + "</code>" })
}

func (p *page) section(s *section) {
	p.printf("<h2>%s</h2>\n<p class=\"note\">%s</p>\n", s.title, s.note)
	if s.folded() {
		p.printf("<details><summary>%s</summary>\n", s.size())
		defer p.printf("</details>\n")
	}
	for _, t := range s.tasks {
		if t.play != nil {
			p.printf("<p class=\"play\">%s</p>\n", markup(t.play))
		}
		p.printf("<article>\n<h3>%s</h3>\n", markup(t.title))
		for _, g := range t.groups {
			p.group(g)
		}
		p.printf("</article>\n")
	}
}

func (p *page) group(g *group) {
	p.printf("<p class=\"%s\">%s</p>\n<ul>\n", classes[g.verdict.tint], markup(g.verdict.phrase))
	for _, e := range g.entries {
		for _, l := range e.lines {
			p.printf("<li><span class=\"%s\">%s</span>\n", classes[l.tint], markup(l.phrase))
			p.diff(l)
			p.printf("</li>\n")
		}
	}
	p.printf("</ul>\n")
}

func (p *page) diff(l *line) {
	if len(l.diff) == 0 {
		return
	}
	if l.folded() {
		p.printf("<details><summary>%s</summary>", l.size())
		defer p.printf("</details>")
	}
	p.printf("<pre>")
	for _, text := range l.diff {
		p.printf("<span class=\"%s\">%s</span>\n", classes[output.DiffTint(text)], html.EscapeString(text))
	}
	p.printf("</pre>")
}
