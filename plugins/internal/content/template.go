package content

import (
	"cmp"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A Template is a Jinja file on the controller, with the options to render it by.
type Template struct {
	sdk.File
	newline, encoding string
	trim, lstrip      bool
	delimiters        [len(delimiters)]string
}

var delimiters = [...]struct{ name, doc, standard string }{
	{"block_start_string", "What opens a statement.", "{%"},
	{"block_end_string", "What closes a statement.", "%}"},
	{"variable_start_string", "What opens an expression.", "{{"},
	{"variable_end_string", "What closes an expression.", "}}"},
	{"comment_start_string", "What opens a comment.", "{#"},
	{"comment_end_string", "What closes a comment.", "#}"},
}

// Declare declares src and the options. Newline is the default of newline_sequence.
func (t *Template) Declare(s *sdk.Spec, newline string) {
	s.Template(&t.File, "src", "The template.").Required()
	s.Bool(&t.trim, "trim_blocks", "Drop the first newline after a statement.").Default(true)
	s.Bool(&t.lstrip, "lstrip_blocks", "Drop the blanks between the start of a line and a statement.")
	s.String(&t.newline, "newline_sequence", "What ends the template's lines in the result.").Default(newline).
		Choices(`\n`, `\r`, `\r\n`, "\n", "\r", "\r\n")
	s.String(&t.encoding, "output_encoding", "The result's encoding.").Default("utf-8")
	for i, d := range delimiters {
		s.String(&t.delimiters[i], d.name, d.doc).Default(d.standard)
	}
}

// Render evaluates the template for the file dest.
func (t *Template) Render(h *sdk.Host, dest string) (Source, error) {
	newline := strings.ReplaceAll(strings.ReplaceAll(t.newline, `\r`, "\r"), `\n`, "\n")
	render := abi.Render{Template: t.Handle, Encoding: cmp.Or(t.encoding, "utf-8"),
		Options: abi.DictOf("dest", dest, "trim_blocks", t.trim, "lstrip_blocks", t.lstrip, "newline_sequence", newline)}
	for i, d := range delimiters {
		if t.delimiters[i] != d.standard {
			render.Options.Set(d.name, t.delimiters[i])
		}
	}
	err := h.Do(&render)
	return Source{
		Entry:   abi.Entry{Path: files.Base(t.Name), Checksum: render.SHA1, Size: render.Size},
		Content: abi.Content{Handle: render.Handle},
	}, err
}
