package vault

import (
	"errors"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
)

// DefaultLabel is the vault id of a password that was given none.
const DefaultLabel = "default"

// ErrLocked is the lack of the password that data was encrypted with.
var ErrLocked = errors.New("no vault password fits")

// ErrAmbiguous is the lack of a choice among the passwords that could encrypt.
var ErrAmbiguous = errors.New("several vault ids could encrypt")

// A locked is [ErrLocked], and begins with the words that scripts know from Ansible.
type locked string

func (l locked) Error() string { return string(l) }
func (locked) Unwrap() error   { return ErrLocked }

// A Secret is a password and its vault id.
type Secret struct {
	Label string
	// Salt, if set, stands for the random one. Two texts under one password and salt
	// reveal how they differ.
	Salt string
	// A function, so that no way of printing a Secret shows the password.
	password func() string
}

// NewSecret returns a Secret.
func NewSecret(label, password string) Secret {
	return Secret{Label: label, password: func() string { return password }}
}

// A Keyring is the passwords of a run. A nil Keyring has none. Goroutines may
// share it.
type Keyring struct {
	Secrets []Secret
	// MatchLabel tries only the secrets whose label is the data's.
	MatchLabel bool
}

// Decrypt returns the plaintext of vaulted data.
func (k *Keyring) Decrypt(data []byte) ([]byte, error) {
	plain, _, err := k.Unlock(data)
	return plain, err
}

// Unlock is Decrypt that also returns the password which fitted, under the
// data's own label, ready to encrypt a changed plaintext the same way.
func (k *Keyring) Unlock(data []byte) ([]byte, Secret, error) {
	e, err := parse(data)
	if err != nil {
		return nil, Secret{}, err
	}
	if k == nil || len(k.Secrets) == 0 {
		return nil, Secret{}, problem.New("%w", locked("Attempting to decrypt, but no vault password was given")).Fix(howToGive)
	}
	for _, s := range k.candidates(e.label) {
		if plain, ok, err := e.open(s); ok || err != nil {
			return plain, Secret{Label: e.label, password: s.password}, err
		}
	}
	wrong := problem.New("%w (encrypted for vault id %q; given: %s)", locked("Decryption failed: no vault password fits"), e.label, k.labels())
	if slices.ContainsFunc(k.Secrets, func(s Secret) bool { return strings.HasPrefix(s.password(), bom) }) {
		return nil, Secret{}, wrong.Fix("a password file starts with a byte order mark, which counts as part of the password; save it without one")
	}
	return nil, Secret{}, wrong.Fix("check the password, or add the right one with --vault-id %s@FILE", e.label)
}

const howToGive = "pass --vault-password-file FILE, --vault-id LABEL@SOURCE or --ask-vault-pass"

// candidates puts the secrets with label first, since each try costs milliseconds.
func (k *Keyring) candidates(label string) []Secret {
	var named, others []Secret
	for _, s := range k.Secrets {
		if s.Label == label {
			named = append(named, s)
		} else if !k.MatchLabel {
			others = append(others, s)
		}
	}
	return append(named, others...)
}

// Choose returns the secret to encrypt with: the one with label, or the only one
// if label is empty.
func (k *Keyring) Choose(label string) (Secret, error) {
	switch {
	case k == nil || len(k.Secrets) == 0:
		return Secret{}, &problem.Problem{Cause: errors.New("encrypting needs a vault password"), Remedy: howToGive}
	case label == "" && len(k.Secrets) > 1:
		return Secret{}, problem.New("%w: %s", ErrAmbiguous, k.labels()).Fix("choose one with --encrypt-vault-id")
	case label == "":
		return k.Secrets[0], nil
	}
	if i := slices.IndexFunc(k.Secrets, func(s Secret) bool { return s.Label == label }); i >= 0 {
		return k.Secrets[i], nil
	}
	return Secret{}, problem.New("vault id %q is not among those given: %s", label, k.labels()).Fix("add --vault-id %s@FILE", label)
}

func (k *Keyring) labels() string {
	labels := make([]string, len(k.Secrets))
	for i, s := range k.Secrets {
		labels[i] = s.Label
	}
	return strings.Join(labels, ", ")
}
