package sshsig

import (
	"bytes"
	"context"
	"crypto/x509"
	"errors"
	"net"
	"os"
	"path/filepath"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/drover-run/drover/internal/problem"
)

// Keys are where a user's keys can be found.
type Keys struct {
	Home  string
	Agent agent.Agent // nil without one
	// Passphrase asks for that of an encrypted key which the agent lacks.
	Passphrase func(path string) ([]byte, error)
}

// UserKeys returns the keys of this process's user. Call done when they have signed.
func UserKeys(ctx context.Context, passphrase func(path string) ([]byte, error)) (k Keys, done func()) {
	k = Keys{Home: os.Getenv("HOME"), Passphrase: passphrase}
	socket, err := net.Dial("unix", os.Getenv("SSH_AUTH_SOCK"))
	if err != nil {
		return k, func() {}
	}
	ctx, done = context.WithCancel(ctx)
	context.AfterFunc(ctx, func() { socket.Close() })
	k.Agent = agent.NewClient(socket)
	return k, done
}

// A Key is one that a user can sign with.
type Key struct {
	Signer ssh.Signer
	// Private is as ssh.ParseRawPrivateKey gives it, or nil if the agent signs.
	Private any
}

// Signer is [Keys.Find] for those who only sign.
func (k Keys) Signer(path string) (ssh.Signer, error) {
	key, err := k.Find(path)
	return key.Signer, err
}

// Find returns the key in a file, or for a public key, the agent's. With no path,
// it is the first of ssh's usual files, or else the agent's first key.
func (k Keys) Find(path string) (Key, error) {
	if path != "" {
		return k.fromFile(path)
	}
	for _, name := range []string{"id_ed25519", "id_ecdsa", "id_rsa"} {
		if key, err := k.fromFile(filepath.Join(k.Home, ".ssh", name)); !errors.Is(err, os.ErrNotExist) {
			return key, err
		}
	}
	if held := k.held(); len(held) > 0 {
		return Key{Signer: held[0]}, nil
	}
	return Key{}, problem.New("there is no SSH key to sign with").Fix("name one with --key, or add one to ssh-agent")
}

func (k Keys) fromFile(path string) (Key, error) {
	at := problem.Pos{File: path}
	data, err := os.ReadFile(path)
	if err != nil {
		return Key{}, problem.New("cannot read the key: %w", err).Fix("name an SSH key with --key")
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if public, _, _, _, err := ssh.ParseAuthorizedKey(data); err == nil {
		if signer := k.fromAgent(public); signer != nil {
			return Key{Signer: signer}, nil
		}
		return Key{}, problem.At(at, "this is a public key, and ssh-agent does not hold it").Fix("name the private key, or ssh-add it")
	}
	var key Key
	key.Private, err = ssh.ParseRawPrivateKey(data)
	if encrypted, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok {
		if signer := k.fromAgent(encrypted.PublicKey); signer != nil {
			return Key{Signer: signer}, nil
		}
		var passphrase []byte
		if passphrase, err = k.Passphrase(path); err == nil {
			key.Private, err = ssh.ParseRawPrivateKeyWithPassphrase(data, passphrase)
		}
	}
	if err == nil {
		key.Signer, err = ssh.NewSignerFromKey(key.Private)
	}
	if errors.Is(err, x509.IncorrectPasswordError) {
		return Key{}, problem.At(at, "the passphrase is wrong").Fix("try again, or ssh-add the key")
	} else if err != nil {
		return Key{}, problem.At(at, "cannot use this key: %w", err).Fix("ssh-add it, and name its public key with --key")
	}
	return key, nil
}

func (k Keys) fromAgent(public ssh.PublicKey) ssh.Signer {
	for _, signer := range k.held() {
		if public != nil && bytes.Equal(signer.PublicKey().Marshal(), public.Marshal()) {
			return signer
		}
	}
	return nil
}

func (k Keys) held() []ssh.Signer {
	if k.Agent == nil {
		return nil
	}
	signers, _ := k.Agent.Signers() // as to ssh, an agent that fails holds nothing
	return signers
}
