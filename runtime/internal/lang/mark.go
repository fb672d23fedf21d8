package lang

import (
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/expr-lang/expr/ast"

	"github.com/drover-run/drover/internal/value"
)

// Ansible keeps marks on strings: that one came from a vault, or from a project's
// file. These two outlast an evaluation, and pass through all that handles plain data.
// There a string has no room for one, so a mark belongs to a string's own bytes,
// which it shares with no equal text. As in Python it then follows a string that
// is handed on, and none that is made from it. Empty text has no bytes to mark.
type textIdentity struct {
	data *byte
	n    int
}

func identityOf(text string) textIdentity { return textIdentity{unsafe.StringData(text), len(text)} }

// vaultedTexts holds the ciphertext of each string that came from a vault.
type vaultedTexts struct {
	any         atomic.Bool // most runs have none, and skip the search
	ciphertexts sync.Map    // by textIdentity
}

func (t *vaultedTexts) find(v any) (ciphertext string, ok bool) {
	if text, _ := v.(string); text != "" && t.any.Load() {
		found, _ := t.ciphertexts.Load(identityOf(text))
		ciphertext, ok = found.(string)
	}
	return ciphertext, ok
}

// Vaulted returns text, marked for [Call.Ciphertext] as long as the Engine lasts.
func (e *Engine) Vaulted(text, ciphertext string) string {
	text = strings.Clone(text)
	e.vaulted.ciphertexts.Store(identityOf(text), ciphertext)
	e.vaulted.any.Store(true)
	return text
}

// Ciphertext tells whether v is a string that [Engine.Vaulted] returned, and from what.
func (c *Call) Ciphertext(v any) (string, bool) { return c.run.engine.vaulted.find(v) }

// Unmarked returns v, but not as vaulted. An operation that makes text needs it,
// since Go hands the same bytes back where there was nothing to trim or to add.
func (e *Engine) Unmarked(v any) any {
	if _, marked := e.vaulted.find(v); marked {
		return strings.Clone(value.Str(v))
	}
	return v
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
