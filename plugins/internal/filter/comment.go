package filter

import (
	"strings"

	"github.com/drover-run/drover/plugins/internal/filter/internal/input"
	"github.com/drover-run/drover/sdk"
)

const maxCommentPadding = 10_000 // lines before or after the text

type comment struct {
	style, newline                              string
	beginning, prefix, decoration, postfix, end sdk.Optional[string]
	prefixCount, postfixCount                   int
}

func (f *comment) Declare(s *sdk.Spec) {
	s.Doc("Text as a comment.")
	s.String(&f.style, "style", "The kind of comment.").Default("plain").Choices("plain", "erlang", "c", "cblock", "xml")
	sdk.Opt(s.String, &f.decoration, "decoration", "What starts each line.")
	sdk.Opt(s.String, &f.beginning, "beginning", "The line that opens the comment.")
	sdk.Opt(s.String, &f.end, "end", "The line that closes the comment.")
	sdk.Opt(s.String, &f.prefix, "prefix", "The line before the text; by default the decoration.")
	sdk.Opt(s.String, &f.postfix, "postfix", "The line after the text; by default the decoration.")
	s.Int(&f.prefixCount, "prefix_count", "How often to write the prefix.").Default(1)
	s.Int(&f.postfixCount, "postfix_count", "How often to write the postfix.").Default(1)
	s.String(&f.newline, "newline", "What ends a line.").Default("\n")
}

func or(given sdk.Optional[string], fallback string) string {
	if given.Set {
		return given.Value
	}
	return fallback
}

// marks returns the lines that open and close the comment, and what starts the others.
func (f *comment) marks() (beginning, decoration, end string) {
	switch f.style {
	case "erlang":
		decoration = "% "
	case "c":
		decoration = "// "
	case "cblock":
		beginning, decoration, end = "/*", " * ", " */"
	case "xml":
		beginning, decoration, end = "<!--", " - ", "-->"
	default:
		decoration = "# "
	}
	return or(f.beginning, beginning), or(f.decoration, decoration), or(f.end, end)
}

func (f *comment) Apply(v any) (any, error) {
	text, err := input.Text(v)
	if max(f.prefixCount, f.postfixCount) > maxCommentPadding {
		return nil, sdk.Errorf("prefix_count and postfix_count may be at most %d", maxCommentPadding)
	}
	beginning, decoration, end := f.marks()
	bare := strings.TrimRight(decoration, " \t\r\n")
	prefix := or(f.prefix, bare)
	if beginning != "" {
		beginning += f.newline
	}
	if prefix != "" && prefix != f.newline {
		prefix += f.newline
	}
	if end != "" {
		end = f.newline + end
	}
	text = decoration + strings.ReplaceAll(text, f.newline, f.newline+decoration)
	return beginning + strings.Repeat(prefix, max(f.prefixCount, 0)) +
		strings.ReplaceAll(text, decoration+f.newline, bare+f.newline) +
		strings.Repeat(f.newline+or(f.postfix, bare), max(f.postfixCount, 0)) + end, err
}
