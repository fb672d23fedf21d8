package lang

import (
	"errors"
	"strings"
	"unsafe"

	"github.com/expr-lang/expr/ast"
)

// Ansible keeps marks on strings: that one came from a vault, or has been escaped.
// Here a string has no room for one, so a mark belongs to a string's own bytes,
// which it shares with no equal text. As in Python it then follows a string that
// is handed on, and none that is made from it. Empty text has no bytes to mark.
type textIdentity struct {
	data *byte
	n    int
}

func identityOf(text string) textIdentity { return textIdentity{unsafe.StringData(text), len(text)} }

// Vaulted returns text, marked for [Call.IsVaulted] as long as the Engine lasts.
func (e *Engine) Vaulted(text string) string {
	text = strings.Clone(text)
	e.vaulted.Store(identityOf(text), nil)
	return text
}

// IsVaulted reports whether v is a string that [Engine.Vaulted] returned.
func (c *Call) IsVaulted(v any) bool {
	text, _ := v.(string)
	_, marked := c.run.engine.vaulted.Load(identityOf(text))
	return marked && text != ""
}

// Escaped returns text, marked for [Call.IsEscaped] until the template ends.
func (c *Call) Escaped(text string) string {
	if c.run.escaped == nil {
		c.run.escaped = map[textIdentity]bool{}
	}
	text = strings.Clone(text)
	c.run.escaped[identityOf(text)] = text != ""
	return text
}

// IsEscaped reports whether v is a string that [Call.Escaped] returned.
func (c *Call) IsEscaped(v any) bool {
	text, _ := v.(string)
	return c.run.escaped[identityOf(text)]
}

// A SealedError is the failure to decrypt a value. See [Func.Sealed].
type SealedError struct {
	Ciphertext string
	Err        error
}

func (e *SealedError) Error() string { return e.Err.Error() }
func (e *SealedError) Unwrap() error { return e.Err }

// orSealed returns the node that gives x, or the ciphertext of the value in it that
// cannot be decrypted.
func (b *jinjaBuilder) orSealed(at site, x ast.Node) ast.Node {
	p := b.program(at, x)
	return at.do(func(r *run, _ []any) (any, error) {
		v, err := r.eval(p)
		if sealed, ok := errors.AsType[*SealedError](err); ok {
			return sealed.Ciphertext, nil
		}
		return v, err
	})
}
