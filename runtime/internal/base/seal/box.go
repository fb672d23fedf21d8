// Package seal encrypts what drover stores of a run's values. Get the user's [Keys]
// with [From]. [Keys.NewBox] gives a [Box] to seal with: store its Key beside what it
// seals, and later give that to [Keys.Open].
//
// An age file cannot be added to, and the end of one that was cut short cannot be
// read. So age seals only a Box's random key, and that key seals each record by itself.
package seal

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"io"

	"filippo.io/age"
)

// A Box seals and opens records with AES-256-GCM. Goroutines may share it.
type Box struct {
	// Key is the Box's own key as an age file, in base64.
	Key  string
	aead cipher.AEAD
}

const keySize = 32

var encoding = base64.StdEncoding

func newBox(key []byte, sealedKey string) (*Box, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return &Box{sealedKey, aead}, err
}

func boxFor(to age.Recipient) (*Box, error) {
	key := make([]byte, keySize)
	_, _ = rand.Read(key) // it never fails
	var sealed bytes.Buffer
	w, err := age.Encrypt(&sealed, to)
	if err != nil {
		return nil, err
	}
	if _, err := w.Write(key); err != nil {
		return nil, err
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	return newBox(key, encoding.EncodeToString(sealed.Bytes()))
}

func openBox(sealedKey string, with []age.Identity) (*Box, error) {
	sealed, err := encoding.DecodeString(sealedKey)
	if err != nil {
		return nil, err
	}
	r, err := age.Decrypt(bytes.NewReader(sealed), with...)
	if err != nil {
		return nil, err
	}
	key := make([]byte, keySize)
	if _, err := io.ReadFull(r, key); err != nil {
		return nil, err
	}
	return newBox(key, sealedKey)
}

// padding is what the length of sealed JSON is a multiple of, so that it does not give
// away the length of a password.
const padding = 32

// Append seals a JSON text, and appends that to dst in base64. It uses up plain.
func (b *Box) Append(dst, plain []byte) []byte {
	for len(plain)%padding != 0 {
		plain = append(plain, ' ')
	}
	return encoding.AppendEncode(dst, b.aead.Seal(plain[:0], nil, plain, nil))
}

// ErrDamaged means that a record is not as a Box sealed it.
var ErrDamaged = errors.New("the sealed data is damaged")

// Open undoes [Box.Append].
func (b *Box) Open(text string) ([]byte, error) {
	sealed, err := encoding.DecodeString(text)
	if err == nil {
		sealed, err = b.aead.Open(nil, nil, sealed, nil)
	}
	if err != nil {
		return nil, ErrDamaged
	}
	return sealed, nil
}
