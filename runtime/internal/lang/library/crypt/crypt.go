// Package crypt makes the password hashes of /etc/shadow from a given salt.
// See [Scheme].
package crypt

import (
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	unixcrypt "github.com/go-crypt/x/crypt"
	"golang.org/x/crypto/blowfish" //nolint:staticcheck // deprecated as a cipher, but bcrypt is defined by it
)

// Alphabet holds the characters that a salt may have.
const Alphabet = "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

const maxPassword = 4096

// A Scheme is one way of hashing, with the defaults of Python's passlib.
type Scheme struct {
	SaltSize int // the longest, and the default

	minSalt                      int
	rounds, minRounds, maxRounds int
	idents                       []string // the first is the default
	hash                         func(password []byte, salt string, rounds int, ident string) string
}

// The schemes. The most rounds that each allows take some seconds.
var (
	MD5    = Scheme{8, 0, 0, 0, 0, []string{"1"}, md5Crypt}
	SHA256 = Scheme{16, 0, 535_000, 1000, 20_000_000, []string{"5"}, shaCrypt}
	SHA512 = Scheme{16, 0, 656_000, 1000, 20_000_000, []string{"6"}, shaCrypt}
	Bcrypt = Scheme{22, 22, 12, 4, 18, []string{"2b", "2a", "2y", "2"}, bcrypt}
)

// Hash returns the hash of password. Zero rounds and an empty ident mean the defaults.
func (s Scheme) Hash(password, salt string, rounds int, ident string) (string, error) {
	if rounds == 0 {
		rounds = s.rounds
	}
	if ident == "" {
		ident = s.idents[0]
	}
	switch {
	case len(password) > maxPassword || strings.Contains(password, "\x00"):
		return "", fmt.Errorf("a password has at most %d bytes, and no NUL", maxPassword)
	case strings.Trim(salt, Alphabet) != "":
		return "", errors.New("a salt has only letters, digits, dots and slashes")
	case len(salt) < s.minSalt || len(salt) > s.SaltSize:
		return "", fmt.Errorf("the salt has %d characters, and this hash takes from %d to %d", len(salt), s.minSalt, s.SaltSize)
	case s.maxRounds == 0 && rounds != 0:
		return "", errors.New("this hash takes no rounds")
	case rounds < s.minRounds || rounds > s.maxRounds:
		return "", fmt.Errorf("rounds must be from %d to %d", s.minRounds, s.maxRounds)
	case !slices.Contains(s.idents, ident):
		return "", fmt.Errorf("ident must be one of %s", strings.Join(s.idents, ", "))
	}
	return "$" + ident + "$" + s.hash([]byte(password), salt, rounds, ident), nil
}

func md5Crypt(password []byte, salt string, _ int, _ string) string {
	return salt + "$" + string(unixcrypt.KeyMD5Crypt(password, []byte(salt)))
}

func shaCrypt(password []byte, salt string, rounds int, ident string) string {
	const impliedRounds = 5000
	newHash := sha512.New
	if ident == "5" {
		newHash = sha256.New
	}
	text := salt + "$" + string(unixcrypt.KeySHACrypt(newHash, password, []byte(salt), rounds))
	if rounds == impliedRounds {
		return text
	}
	return fmt.Sprintf("rounds=%d$%s", rounds, text)
}

// bcrypt is written out because x/crypto's takes no salt, and go-crypt's lacks the ident 2.
func bcrypt(password []byte, saltText string, cost int, ident string) string {
	encoding := base64.NewEncoding("./ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789").WithPadding(base64.NoPadding)
	salt, _ := encoding.DecodeString(saltText) // Hash has checked it
	if ident != "2" || len(password) == 0 {
		password = append(password, 0)
	}
	cipher, _ := blowfish.NewSaltedCipher(password, salt) // fails only for an empty key
	for range 1 << cost {
		blowfish.ExpandKey(password, cipher)
		blowfish.ExpandKey(salt, cipher)
	}
	text := []byte("OrpheanBeholderScryDoubt")
	for block := range slices.Chunk(text, blowfish.BlockSize) {
		for range 64 {
			cipher.Encrypt(block, block)
		}
	}
	return fmt.Sprintf("%02d$%s%s", cost, encoding.EncodeToString(salt), encoding.EncodeToString(text[:23]))
}
