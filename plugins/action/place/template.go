package place

import (
	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type template struct {
	placer
	src               sdk.File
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

func (t *template) Declare(s *sdk.Spec) {
	s.Doc("Renders a Jinja template on the controller, and writes the result to the target.")
	s.Template(&t.src, "src", "The template.").Required()
	t.declare(s)
	s.Bool(&t.trim, "trim_blocks", "Drop the first newline after a statement.").Default(true)
	s.Bool(&t.lstrip, "lstrip_blocks", "Drop the blanks between the start of a line and a statement.")
	s.String(&t.newline, "newline_sequence", "What ends the template's lines in the result.").Default(`\n`).
		Choices(`\n`, `\r`, `\r\n`, "\n", "\r", "\r\n")
	s.String(&t.encoding, "output_encoding", "The result's encoding.").Default("utf-8")
	for i, d := range delimiters {
		s.String(&t.delimiters[i], d.name, d.doc).Default(d.standard)
	}
}

func (t *template) Run(h *sdk.Host, r *sdk.Result) error {
	switch t.newline {
	case `\n`:
		t.newline = "\n"
	case `\r`:
		t.newline = "\r"
	case `\r\n`:
		t.newline = "\r\n"
	}
	render := abi.Render{Template: t.src.Handle, Encoding: t.encoding,
		Options: abi.DictOf("dest", t.dest, "trim_blocks", t.trim, "lstrip_blocks", t.lstrip, "newline_sequence", t.newline)}
	for i, d := range delimiters {
		if t.delimiters[i] != d.standard {
			render.Options.Set(d.name, t.delimiters[i])
		}
	}
	look := abi.Inspect{Content: t.src.Content()}
	ops := []abi.Op{&render}
	if t.Mode == files.Preserve {
		ops = append(ops, &look)
	}
	if err := h.Do(ops...); err != nil {
		return err
	}
	r.Set("src", t.src.Name)
	return t.place(h, r, source{
		Entry:   abi.Entry{Path: files.Base(t.src.Name), Checksum: render.SHA1, Size: render.Size, Mode: look.Entry.Mode},
		content: abi.Content{Handle: render.Handle},
	})
}
