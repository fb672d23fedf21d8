package lang

import (
	"errors"

	"github.com/expr-lang/expr/ast"
)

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
		v, err := r.evalKeeping(p)
		if sealed, ok := errors.AsType[*SealedError](err); ok {
			return Vaulted(sealed.Ciphertext, sealed.Ciphertext), nil
		}
		return v, err
	})
}
