package order

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"

	"filippo.io/age"
	"filippo.io/age/agessh"

	"github.com/drover-run/drover/internal/problem"
)

// A Seal is all that a secret variable is sealed for. Anyone may copy the sealed value from a history,
// but it opens only in an order that has the same Cluster, Job, Variable and Signer.
//
// A sealed value is a label of those, in clear, and then an age file. That holds the label again, the
// value as JSON, and spaces that hide its length.
type Seal struct {
	Cluster       Cluster
	Job, Variable string
	Signer        string // the fingerprint of the key that signs the order
	WorkersKey    string // as in a Catalog
}

const padTo = 128

func (s Seal) label() []byte {
	parts := fmt.Appendf(nil, "%q", []string{s.Cluster.Namespace, s.Cluster.Queue, s.Job, s.Variable, s.Signer, s.WorkersKey})
	return fmt.Appendf(nil, "drover-secret-v1 %x\n", sha256.Sum256(parts))
}

// CanSealTo reports whether secrets can be sealed to a public key, given as a line of a .pub file.
func CanSealTo(public string) bool {
	_, err := recipient(public)
	return err == nil
}

func recipient(public string) (age.Recipient, error) {
	return agessh.ParseRecipient(public) //nolint:staticcheck // it is not post-quantum, but the same key must sign
}

// Close seals a value.
func (s Seal) Close(v Value) ([]byte, error) {
	workers, err := recipient(s.WorkersKey)
	if err != nil {
		return nil, fmt.Errorf("cannot seal %s to the workers' key: %w", s.Variable, err)
	}
	sealed := bytes.NewBuffer(s.label())
	w, err := age.Encrypt(sealed, workers)
	if err != nil {
		return nil, err
	}
	_, err = fmt.Fprintf(w, "%s%s%*s", s.label(), []byte(v), padTo-len(v)%padTo, "")
	if err := errors.Join(err, w.Close()); err != nil {
		return nil, err
	}
	return sealed.Bytes(), nil
}

// Fits reports whether a sealed value claims to be for s. It needs no key, and proves nothing.
func (s Seal) Fits(sealed []byte) bool { return bytes.HasPrefix(sealed, s.label()) }

// Open returns the value that [Seal.Close] sealed for s.
func (s Seal) Open(sealed []byte, workers age.Identity) (Value, error) {
	r, err := age.Decrypt(bytes.NewReader(bytes.TrimPrefix(sealed, s.label())), workers)
	if err != nil {
		return nil, s.Misfit()
	}
	inside, err := io.ReadAll(r)
	v, fits := bytes.CutPrefix(inside, s.label())
	if err != nil || !fits {
		return nil, s.Misfit()
	}
	return bytes.TrimSpace(v), nil
}

// Misfit is the error for a value that was not sealed for s.
func (s Seal) Misfit() error {
	return problem.New("the secret variable %s was sealed for another signer, job, variable or workers' key", s.Variable).
		Fix("give it again, with --secret %s", s.Variable)
}
