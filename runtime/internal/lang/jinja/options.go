package jinja

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Options are the settings of the syntax. Start from [Defaults].
type Options struct {
	BlockStart, BlockEnd       string
	VariableStart, VariableEnd string
	CommentStart, CommentEnd   string
	LineStatement, LineComment string // prefixes; empty for none
	Newline                    string
	TrimBlocks, LstripBlocks   bool
	KeepTrailingNewline        bool
	// RawStrings keeps the backslashes of string literals within {{ }}. Ansible
	// does so in YAML values, where YAML has had its turn at them already.
	RawStrings bool
	// NoHeader takes a [Header] line for text, as Ansible does in an included file.
	NoHeader bool
}

// Defaults returns Ansible's options.
func Defaults() Options {
	return Options{
		BlockStart: "{%", BlockEnd: "%}",
		VariableStart: "{{", VariableEnd: "}}",
		CommentStart: "{#", CommentEnd: "#}",
		Newline: "\n", TrimBlocks: true,
	}
}

// Set changes the option that Ansible calls name.
func (o *Options) Set(name string, v any) error {
	switch field := o.field(name).(type) {
	case *bool:
		flag, ok := v.(bool)
		if !ok {
			return fmt.Errorf("the template option %s must be True or False", name)
		}
		*field = flag
	case *string:
		text, ok := v.(string)
		optional := strings.HasSuffix(name, "_prefix")
		if !ok && (v != nil || !optional) || text == "" && !optional {
			return fmt.Errorf("the template option %s must be a string that is not empty", name)
		}
		if field == &o.Newline && !slices.Contains([]string{"\n", "\r", "\r\n"}, text) {
			return errors.New(`newline_sequence must be one of \n, \r and \r\n`)
		}
		*field = text
	default:
		return fmt.Errorf("there is no template option %q", name)
	}
	return nil
}

func (o *Options) field(name string) any {
	return map[string]any{
		"block_start_string": &o.BlockStart, "block_end_string": &o.BlockEnd,
		"variable_start_string": &o.VariableStart, "variable_end_string": &o.VariableEnd,
		"comment_start_string": &o.CommentStart, "comment_end_string": &o.CommentEnd,
		"line_statement_prefix": &o.LineStatement, "line_comment_prefix": &o.LineComment,
		"newline_sequence": &o.Newline, "keep_trailing_newline": &o.KeepTrailingNewline,
		"trim_blocks": &o.TrimBlocks, "lstrip_blocks": &o.LstripBlocks,
	}[name]
}

// Header starts a first line that sets options.
const Header = "#jinja2:"

// readHeader applies src's header, if it has one, and returns where the rest begins.
func (o *Options) readHeader(src string) (start int) {
	if o.NoHeader || !strings.HasPrefix(src, Header) {
		return 0
	}
	line, _, ended := strings.Cut(src, "\n")
	whole := Span{0, len(line)}
	if !ended {
		fail(whole, "the %s line must end in a newline", Header)
	}
	for pair := range strings.SplitSeq(line[len(Header):], ",") {
		name, literal, _ := strings.Cut(pair, ":")
		x, _ := ParseExpression(literal)
		c, ok := x.(*Const)
		if !ok {
			fail(whole, "expected name: value in the %s line, got %q", Header, strings.TrimSpace(pair))
		}
		if err := o.Set(strings.TrimSpace(name), c.Value); err != nil {
			fail(whole, "%v", err)
		}
	}
	return len(line) + 1
}
