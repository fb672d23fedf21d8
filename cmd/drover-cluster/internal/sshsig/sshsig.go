// Package sshsig signs messages with SSH keys, in the form that "ssh-keygen -Y"
// reads and writes. OpenSSH's PROTOCOL.sshsig defines it.
package sshsig

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/pem"
	"errors"
	"fmt"

	"golang.org/x/crypto/ssh"
)

const armor = "SSH SIGNATURE"

var magic = [6]byte{'S', 'S', 'H', 'S', 'I', 'G'}

type envelope struct {
	Magic     [6]byte
	Version   uint32
	Key       []byte
	Namespace string
	Reserved  string
	Hash      string
	Signature []byte
}

// signed returns the bytes that the key signs.
func (e envelope) signed(message []byte) ([]byte, error) {
	var digest []byte
	switch e.Hash {
	case "sha256":
		digest = new(sha256.Sum256(message))[:]
	case "sha512":
		digest = new(sha512.Sum512(message))[:]
	default:
		return nil, errors.New("its hash is neither sha256 nor sha512")
	}
	return ssh.Marshal(struct {
		Magic                     [6]byte
		Namespace, Reserved, Hash string
		Digest                    []byte
	}{magic, e.Namespace, e.Reserved, e.Hash, digest}), nil
}

// Sign returns an armored signature. The namespace says what it is for, so that it
// is good for nothing else.
func Sign(signer ssh.Signer, namespace string, message []byte) (string, error) {
	e := envelope{Magic: magic, Version: 1, Key: signer.PublicKey().Marshal(), Namespace: namespace, Hash: "sha512"}
	data, err := e.signed(message)
	if err != nil {
		return "", err
	}
	var signature *ssh.Signature
	if rsa, ok := signer.(ssh.AlgorithmSigner); ok && signer.PublicKey().Type() == ssh.KeyAlgoRSA {
		signature, err = rsa.SignWithAlgorithm(rand.Reader, data, ssh.KeyAlgoRSASHA512)
	} else {
		signature, err = signer.Sign(rand.Reader, data)
	}
	if err != nil {
		return "", fmt.Errorf("cannot sign with %s: %w", ssh.FingerprintSHA256(signer.PublicKey()), err)
	}
	e.Signature = ssh.Marshal(signature)
	return string(pem.EncodeToMemory(&pem.Block{Type: armor, Bytes: ssh.Marshal(e)})), nil
}

// Verify returns the key that signed message. Whether to trust that key is for the
// caller to say.
func Verify(armored, namespace string, message []byte) (ssh.PublicKey, error) {
	var e envelope
	var signature ssh.Signature
	block, _ := pem.Decode([]byte(armored))
	switch {
	case block == nil || block.Type != armor || ssh.Unmarshal(block.Bytes, &e) != nil,
		e.Magic != magic || e.Version != 1 || ssh.Unmarshal(e.Signature, &signature) != nil:
		return nil, errors.New("it is not an SSH signature")
	case e.Namespace != namespace:
		return nil, errors.New("it was made for another purpose")
	case signature.Format == ssh.KeyAlgoRSA || signature.Format == "ssh-dss":
		return nil, errors.New("it rests on SHA-1")
	}
	key, err := ssh.ParsePublicKey(e.Key)
	if err != nil {
		return nil, errors.New("its key cannot be read")
	}
	data, err := e.signed(message)
	if err != nil {
		return nil, err
	}
	if key.Verify(data, &signature) != nil {
		return nil, errors.New("what it signs was altered")
	}
	return key, nil
}
