package store

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"errors"
	"fmt"
	"io"

	"filippo.io/age"
	"filippo.io/age/agessh"
	"golang.org/x/crypto/ssh"

	"github.com/drover-run/drover/internal/problem"
)

const (
	keysVersion = 1
	keySize     = 32
	// maxReaders keeps the keys within a page, even if all are RSA keys of 4,096 bits.
	maxReaders = 200
)

// keys are the key of a stream's pages, sealed for each who may have it.
type keys struct {
	Version int    `json:"version"`
	Users   []byte `json:"users,omitempty"`   // an age file, to their SSH keys
	Workers []byte `json:"workers,omitempty"` // under the LaunchKey
}

// A LaunchKey opens all that one launch has stored or will store. Any worker can derive it.
type LaunchKey []byte

// DeriveLaunchKey returns the key of a launch, given the text of the workers' private key.
// It depends on the job and the inventory, so that a workflow which lies about those to
// get past the roles is given a key that opens nothing.
func DeriveLaunchKey(workersKey []byte, id, job, inventory string) (LaunchKey, error) {
	private, err := ssh.ParseRawPrivateKey(workersKey)
	if err != nil {
		return nil, err
	}
	secret, err := x509.MarshalPKCS8PrivateKey(byValue(private)) // the same, however the file was saved
	if err != nil {
		return nil, err
	}
	return hkdf.Key(sha256.New, secret, nil, fmt.Sprintf("%s %q %q %q", VolumeType, id, job, inventory), keySize)
}

// byValue evens out the two forms in which package ssh gives an Ed25519 key.
func byValue(private any) any {
	if key, ok := private.(*ed25519.PrivateKey); ok {
		return *key
	}
	return private
}

// Access is what a reader has to open streams with.
type Access struct {
	// Private is a user's SSH key, as ssh.ParseRawPrivateKey gives it, or nil.
	Private any
	// LaunchKey is called for a stream that Private does not open.
	LaunchKey func() (LaunchKey, error)
}

// ErrNotSealedTo is the error of a stream that only some users' private keys open.
var ErrNotSealedTo = errors.New("it is not sealed to this key, and the workers had no key of their own when they stored it")

func sealKey(key []byte, readers []ssh.PublicKey, launchKey LaunchKey) (k keys, err error) {
	k.Version = keysVersion
	if launchKey != nil {
		box, err := newBox(launchKey)
		if err != nil {
			return k, err
		}
		k.Workers = box.Seal(nil, nil, key, nil)
	}
	var to []age.Recipient
	for _, public := range readers {
		recipient, err := agessh.ParseRecipient(string(ssh.MarshalAuthorizedKey(public))) //nolint:staticcheck // users have only SSH keys
		if err == nil && len(to) < maxReaders {                                           // the others ask a worker
			to = append(to, recipient)
		}
	}
	if len(to) > 0 {
		k.Users, err = Seal(key, to...)
	}
	return k, err
}

func (k keys) open(access Access) (cipher.AEAD, error) {
	if k.Version > keysVersion {
		return nil, problem.New("it is stored in version %d, and this release reads %d", k.Version, keysVersion).Fix("upgrade drover-cluster")
	}
	if identity, err := identityOf(access.Private); err == nil {
		if key, err := Unseal(k.Users, identity); err == nil {
			return newBox(key)
		}
	}
	if k.Workers == nil {
		return nil, ErrNotSealedTo
	}
	launchKey, err := access.LaunchKey()
	if err != nil {
		return nil, err
	}
	box, err := newBox(launchKey)
	if err != nil {
		return nil, err
	}
	key, err := box.Open(nil, nil, k.Workers, nil)
	if err != nil {
		return nil, problem.New("it was stored under another workers' key than this worker has").Fix("give all workers the same key, and keep it for as long as Temporal keeps launches")
	}
	return newBox(key)
}

func identityOf(private any) (age.Identity, error) {
	switch key := byValue(private).(type) {
	case ed25519.PrivateKey:
		return agessh.NewEd25519Identity(key)
	case *rsa.PrivateKey:
		return agessh.NewRSAIdentity(key)
	}
	return nil, errors.ErrUnsupported
}

func newBox(key []byte) (cipher.AEAD, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// Seal returns data as an age file.
func Seal(data []byte, to ...age.Recipient) ([]byte, error) {
	sealed, err := age.EncryptReader(bytes.NewReader(data), to...)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(sealed)
}

// Unseal undoes [Seal].
func Unseal(sealed []byte, with age.Identity) ([]byte, error) {
	data, err := age.Decrypt(bytes.NewReader(sealed), with)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(data)
}
