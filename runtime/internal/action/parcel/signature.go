package parcel

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/sshsig"
)

const (
	// SignatureSuffix follows a module's file name or URL in that of its signature.
	SignatureSuffix = ".sig"

	purpose      = "drover-plugin" // ssh-keygen's -n
	armor        = "-----BEGIN SSH SIGNATURE-----"
	maxSignature = 1 << 20
)

// Sign returns the module's signature, as "ssh-keygen -Y sign" would write it.
func (p *Parcel) Sign(key ssh.Signer) (string, error) { return sshsig.Sign(key, purpose, p.Code) }

// cleanSignature undoes what editors and checkouts do to a text file.
func cleanSignature(text []byte) string {
	if text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff"))); len(text) == 0 {
		return ""
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n") + "\n"
}

// Signers are the keys that a project trusts, as lines of .pub files. Nil trusts any
// module, and an empty list none.
type Signers []string

// A Signer is the key that signed a module.
type Signer struct {
	Key     ssh.PublicKey
	Trusted bool   // it is among the project's signers
	Comment string // the one that it has there
}

func (s Signer) String() string {
	return strings.TrimSpace(ssh.FingerprintSHA256(s.Key) + " " + s.Comment)
}

// Line is the key as an item of [Signers].
func (s Signer) Line() string { return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(s.Key))) }

func (s Signers) parse() (trusted []Signer, _ error) {
	for i, line := range s {
		key, comment, options, rest, err := ssh.ParseAuthorizedKey([]byte(line))
		if err != nil || len(options) > 0 || len(bytes.TrimSpace(rest)) > 0 {
			// The item is not shown, in case it is the private key.
			return nil, problem.New("item %d of signers in drover.toml is not one SSH public key", i+1).
				Fix(`write the line of a .pub file, with nothing before it, as in "ssh-ed25519 AAAA… ada@example.com"`)
		}
		trusted = append(trusted, Signer{key, true, comment})
	}
	return trusted, nil
}

// Identify returns who signed a module, trusted or not. That is nil if nobody did, and an
// error if the signature is not of this module.
func (s Signers) Identify(p *Parcel) (*Signer, error) {
	trusted, err := s.parse()
	if err != nil || p.Signature == "" {
		return nil, err
	}
	key, err := sshsig.Verify(p.Signature, purpose, p.Code)
	if err != nil {
		return nil, problem.At(p.Pos(), "its signature is not valid: %w", err).
			Fix(`if you built it, run "drover plugin sign" again; if not, get it anew from its author`)
	}
	if i := slices.IndexFunc(trusted, func(t Signer) bool { return bytes.Equal(t.Key.Marshal(), key.Marshal()) }); i >= 0 {
		return &trusted[i], nil
	}
	return &Signer{Key: key}, nil
}

// Admit says why a project may not use a module.
func (s Signers) Admit(p *Parcel) error {
	if s == nil {
		return nil
	}
	switch signer, err := s.Identify(p); {
	case err != nil:
		return err
	case signer == nil:
		return problem.At(p.Pos(), "it is not signed, and drover.toml lists signers").Fix(`have one of them run "drover plugin sign" on it`)
	case !signer.Trusted:
		return problem.At(p.Pos(), "it is signed by %v, which is not among the signers in drover.toml", signer).
			Fix("if its author confirms that fingerprint and you trust them, add %q to signers", signer.Line())
	}
	return nil
}
