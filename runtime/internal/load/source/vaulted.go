package source

import (
	"context"
	"os"
	"regexp"
	"sync"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/internal/vault"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/lang"
)

// Secrets returns what the Reader has decrypted so far.
func (r *Reader) Secrets() *secret.Set { return r.secrets }

// Source returns the contents of a file that is to be parsed, decrypted if it is
// vaulted, and the Reader to parse it with.
func (r *Reader) Source(path string) ([]byte, *Reader, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, unreadable(path, err)
	}
	parser := *r
	if parser.vaulted = vault.Encrypted(data); parser.vaulted {
		data, err = r.keys.Decrypt(data)
	}
	return data, &parser, problem.Locate(problem.Pos{File: path}, err)
}

// Bytes returns a file's contents. If it is vaulted they are decrypted, and a secret.
func (r *Reader) Bytes(ctx context.Context, path string) ([]byte, error) {
	data, parser, err := r.Source(path)
	if err == nil && parser.vaulted {
		r.secrets.Add(string(data))
		secret.Touch(ctx)
	}
	return data, err
}

// Decrypt returns the plaintext of vaulted data.
func (r *Reader) Decrypt(data []byte) ([]byte, error) { return r.keys.Decrypt(data) }

// sealed returns the value of a vaulted scalar, which is decrypted on first use.
func (n *Node) sealed(ciphertext string) any {
	return lang.Secret(lang.Deferred(sync.OnceValues(func() (any, error) {
		plain, err := n.reader.keys.Decrypt([]byte(ciphertext))
		if err != nil {
			return nil, &lang.SealedError{Ciphertext: ciphertext, Err: problem.Locate(n.Pos, err)}
		}
		n.reader.secrets.Add(string(plain))
		return lang.Vaulted(string(plain), ciphertext), nil
	})))
}

// Vaulted reports whether n comes from a vaulted file.
func (n *Node) Vaulted() bool { return n != nil && n.reader.vaulted }

// Shown returns n as plain data, with templates as written and a mask for each secret.
func (n *Node) Shown() any {
	switch {
	case n == nil:
		return nil
	case n.Vaulted() || n.Tag == Vault:
		return secret.Mask
	case n.Kind == Scalar:
		return n.Scalar
	}
	return n.container((*Node).Shown)
}

// Variable is [Node.Marked] for a variable's value. In a vaulted file, each text and
// number in it is a secret.
func (n *Node) Variable() any {
	if n == nil || !n.reader.vaulted || n.reader.engine == nil {
		return n.Marked()
	}
	n.concealing.Do(func() { n.concealed = n.conceal() })
	return n.concealed
}

var templateTags = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*?%\}`) })

func (n *Node) conceal() any {
	if n.Kind != Scalar {
		return n.container((*Node).Variable)
	}
	secrets := n.reader.secrets
	switch v := n.Value().(type) {
	case nil, bool:
		return v
	case int, value.Big, float64:
		if !secrets.AddNumber(v) {
			return v
		}
	case string, value.Time:
		secrets.Add(value.Str(v))
	case *lang.Template:
		const punctuation = 3 // as between the parts of a path or an address
		for _, literal := range templateTags().Split(v.Source(), -1) {
			if len(literal) > punctuation {
				secrets.Add(literal)
			}
		}
	}
	return lang.Secret(n.Marked())
}
