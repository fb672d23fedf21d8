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

// Signer returns the key in a file, or for a public key, the agent's. With no path,
// it is the first of ssh's usual files, or else the agent's first key.
func (k Keys) Signer(path string) (ssh.Signer, error) {
	if path != "" {
		return k.fromFile(path)
	}
	for _, name := range []string{"id_ed25519", "id_ecdsa", "id_rsa"} {
		if signer, err := k.fromFile(filepath.Join(k.Home, ".ssh", name)); !errors.Is(err, os.ErrNotExist) {
			return signer, err
		}
	}
	if held := k.held(); len(held) > 0 {
		return held[0], nil
	}
	return nil, problem.New("there is no SSH key to sign with").Fix("name one with --key, or add one to ssh-agent")
}

func (k Keys) fromFile(path string) (ssh.Signer, error) {
	at := problem.Pos{File: path}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, problem.New("cannot read the key: %w", err).Fix("name an SSH key with --key")
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if public, _, _, _, err := ssh.ParseAuthorizedKey(data); err == nil {
		if signer := k.fromAgent(public); signer != nil {
			return signer, nil
		}
		return nil, problem.At(at, "this is a public key, and ssh-agent does not hold it").Fix("name the private key, or ssh-add it")
	}
	signer, err := ssh.ParsePrivateKey(data)
	if encrypted, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok {
		if signer := k.fromAgent(encrypted.PublicKey); signer != nil {
			return signer, nil
		}
		var passphrase []byte
		if passphrase, err = k.Passphrase(path); err == nil {
			signer, err = ssh.ParsePrivateKeyWithPassphrase(data, passphrase)
		}
	}
	if errors.Is(err, x509.IncorrectPasswordError) {
		return nil, problem.At(at, "the passphrase is wrong").Fix("try again, or ssh-add the key")
	} else if err != nil {
		return nil, problem.At(at, "cannot use this key: %w", err).Fix("ssh-add it, and name its public key with --key")
	}
	return signer, nil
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
