package value

import "html"

// Escaped is text that is ready for HTML, like Jinja's Markup. It exists only inside
// an evaluation. Here it can be printed, escaped, joined and formatted; to anything
// else, such as [Equal] or a [Dict], pass its string.
type Escaped string

// TypeName makes it a string in messages.
func (Escaped) TypeName() string { return "str" }

// Escape returns v if it is Escaped, and otherwise its text with & < > ' and " replaced.
func Escape(v any) Escaped {
	if e, ok := v.(Escaped); ok {
		return e
	}
	return Escaped(html.EscapeString(Str(v)))
}

// Concat joins two texts. If either is Escaped, so are the other and the result.
func Concat(a, b any) any {
	_, left := a.(Escaped)
	if _, right := b.(Escaped); left || right {
		return Escape(a) + Escape(b)
	}
	return Str(a) + Str(b)
}

// Format is [Format], but escapes what it fills in. An argument may be or hold Escaped text.
func (e Escaped) Format(args any) (Escaped, error) {
	text, err := (&percent{rest: string(e), given: args, escapes: true}).expand()
	return Escaped(text), err
}

// FormatBraces is to [FormatBraces] what [Escaped.Format] is to [Format].
func (e Escaped) FormatBraces(args []any, named Dict) (Escaped, error) {
	text, err := (&braces{args: args, named: named, escapes: true}).expand(string(e), 0)
	return Escaped(text), err
}
