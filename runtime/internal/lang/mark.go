package lang

import (
	"sync/atomic"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
)

// Ansible keeps marks on strings: that one came from a vault, or stands in one of the
// project's files. A mark follows a string that is handed on, through facts and loop
// items too, and no string that is made from it.
//
// Marked text has a type of its own, and so has a list or a dict that holds some. Each
// carries the plain data that it stands for, which [Plain] gives at no cost. So only code
// that hands values on need know of marks, as with escaped text.

// A vaulted is text that was decrypted.
type vaulted struct {
	text       any // a string
	ciphertext string
}

// A written is text in one of the project's files, which a condition may evaluate.
type written struct {
	text       any // a string
	pos        problem.Pos
	expression atomic.Pointer[Template] // once it has been used as one
}

// A holder is an evaluated list or dict with marked text in it.
type holder struct {
	plain any // a []any or a value.Dict
	parts any // the same, but with its marked members as they are
}

func (*vaulted) TypeName() string  { return "str" }
func (*written) TypeName() string  { return "str" }
func (h *holder) TypeName() string { return value.TypeName(h.plain) }

// Vaulted returns text, marked as decrypted from ciphertext.
func Vaulted(text, ciphertext string) any { return &vaulted{text, ciphertext} }

// Written returns text, marked as standing at pos, so that [Engine.AsExpression] takes it.
func Written(text string, pos problem.Pos) any { return &written{text: text, pos: pos} }

// Plain returns v without its marks, if nothing in it is left to evaluate. Any other
// value it returns as it is.
func Plain(v any) any {
	switch v := v.(type) {
	case *vaulted:
		return v.text
	case *written:
		return v.text
	case *holder:
		return v.plain
	}
	return v
}

// Evaluated reports whether v is plain data, apart from any marks.
func Evaluated(v any) bool { return Constant(Plain(v)) }

func isMarkedText(v any) bool {
	switch v.(type) {
	case *vaulted, *written:
		return true
	}
	return false
}

// unmarkText is [Plain] for text. A list or a dict keeps its marks.
func unmarkText(v any) any {
	if isMarkedText(v) {
		return Plain(v)
	}
	return v
}

// Ciphertext tells whether v is text from [Vaulted], and what it was decrypted from.
func Ciphertext(v any) (string, bool) {
	if text, ok := v.(*vaulted); ok {
		return text.ciphertext, true
	}
	return "", false
}

// AsExpression returns the expression that text spells, provided that it is from [Written].
func (e *Engine) AsExpression(text any) (*Template, error) {
	w, ok := text.(*written)
	if !ok {
		return nil, problem.New("this gave text to be used as an expression, and only text that stands whole in one of the project's files is evaluated").
			Fix("write the expression itself, without {{ }}; keep a shared one in a variable, as \"{{ a > b }}\"")
	}
	if w.expression.Load() == nil {
		w.expression.CompareAndSwap(nil, e.Expression(value.Str(w.text), Jinja, w.pos))
	}
	return w.expression.Load(), nil
}
