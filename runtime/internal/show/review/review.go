// Package review shows a plan to its reviewer. Call [Write].
//
// Text, Markdown and HTML are three typesettings of one outline, so they say the same. In
// the outline, drover's words and a playbook's or a target's are kept apart, and each view
// has one function that makes the second kind inert.
package review

import (
	"io"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/record/plan"
)

// Write shows r as "text", "json", "markdown" or "html". Text is in colour only if w is
// the sheet of a screen that has colour.
func Write(w io.Writer, r *plan.Review, format string) error {
	switch format {
	case "text":
		return writeText(w, newOutline(r))
	case "json":
		return writeJSON(w, r)
	case "markdown":
		return writeMarkdown(w, newOutline(r))
	case "html":
		return writePage(w, newOutline(r))
	}
	return problem.New("a plan cannot be shown as %q", format).Fix("give text, json, markdown or html")
}
