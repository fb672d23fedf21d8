// Package sshsig finds a user's SSH key, and signs messages with it in the form that
// "ssh-keygen -Y" reads and writes. Start with [Keys.Signer], [Sign] and [Verify].
package sshsig

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"
)

// Sign returns an armored signature. The namespace says what it is for, so that it
// is good for nothing else.
func Sign(signer ssh.Signer, namespace string, message []byte) (string, error) {
	s, err := sshsig.Sign(bytes.NewReader(message), signer, sshsig.HashSHA512, namespace)
	if err != nil {
		return "", fmt.Errorf("cannot sign with %s: %w", ssh.FingerprintSHA256(signer.PublicKey()), err)
	}
	return string(sshsig.Armor(s)), nil
}

// Verify returns the key that signed message. Whether to trust that key is for the
// caller to say.
func Verify(armored, namespace string, message []byte) (ssh.PublicKey, error) {
	s, err := sshsig.Unarmor([]byte(armored))
	switch {
	case err != nil:
		return nil, fmt.Errorf("it is not an SSH signature of a kind that is accepted: %.200s", err.Error())
	case s.Namespace != namespace:
		return nil, errors.New("it was made for another purpose")
	case s.Signature.Format == ssh.KeyAlgoRSA || s.Signature.Format == "ssh-dss":
		// The library refuses SHA-1 only from a plain RSA key, not from a certificate or DSA.
		return nil, errors.New("it rests on SHA-1")
	case sshsig.Verify(bytes.NewReader(message), s, s.PublicKey, s.HashAlgorithm, namespace) != nil:
		return nil, errors.New("what it signs was altered")
	}
	return s.PublicKey, nil
}
