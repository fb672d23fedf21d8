// Package crypt makes the password hashes of /etc/shadow from a given salt,
// which x/crypto's bcrypt does not allow. See [Scheme].
package crypt

import (
	"bytes"
	"crypto/md5"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"hash"
	"slices"
	"strings"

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

func digest(h hash.Hash, parts ...[]byte) []byte {
	h.Reset()
	for _, part := range parts {
		h.Write(part)
	}
	return h.Sum(nil)
}

// cycle repeats b up to size bytes.
func cycle(b []byte, size int) []byte { return bytes.Repeat(b, size/len(b)+1)[:size] }

// stretch is the slow loop that MD5-crypt and SHA-crypt share.
func stretch(h hash.Hash, sum, password, salt []byte, rounds int) []byte {
	for i := range rounds {
		first, last := sum, password
		if i%2 == 1 {
			first, last = password, sum
		}
		h.Reset()
		h.Write(first)
		if i%3 != 0 {
			h.Write(salt)
		}
		if i%7 != 0 {
			h.Write(password)
		}
		h.Write(last)
		sum = h.Sum(sum[:0])
	}
	return sum
}

// encode writes the bytes of sum in the given order, lowest bits first.
func encode(sum []byte, order ...int) string {
	var out []byte
	for group := range slices.Chunk(order, 3) {
		bits := 0
		for _, i := range group {
			bits = bits<<8 | int(sum[i])
		}
		for range len(group) + 1 {
			out, bits = append(out, Alphabet[bits&63]), bits>>6
		}
	}
	return string(out)
}

func md5Crypt(password []byte, saltText string, _ int, _ string) string {
	h, salt := md5.New(), []byte(saltText)
	parts := [][]byte{password, []byte("$1$"), salt, cycle(digest(h, password, salt, password), len(password))}
	for n := len(password); n > 0; n >>= 1 {
		parts = append(parts, [][]byte{password[:1], {0}}[n&1])
	}
	sum := stretch(h, digest(h, parts...), password, salt, 1000)
	return saltText + "$" + encode(sum, 0, 6, 12, 1, 7, 13, 2, 8, 14, 3, 9, 15, 4, 10, 5, 11)
}

func shaCrypt(password []byte, saltText string, rounds int, ident string) string {
	const impliedRounds = 5000
	h, turn, tail := sha512.New(), 1, []int{63}
	if ident == "5" {
		h, turn, tail = sha256.New(), 2, []int{31, 30}
	}
	salt := []byte(saltText)
	alternate := digest(h, password, salt, password)
	parts := [][]byte{password, salt, cycle(alternate, len(password))}
	for n := len(password); n > 0; n >>= 1 {
		parts = append(parts, [][]byte{password, alternate}[n&1])
	}
	sum := digest(h, parts...)
	password = cycle(digest(h, slices.Repeat([][]byte{password}, len(password))...), len(password))
	salt = cycle(digest(h, bytes.Repeat(salt, 16+int(sum[0]))), len(salt))
	sum = stretch(h, sum, password, salt, rounds)

	// Each group takes a byte from each third of the sum, starting with another in turn.
	var order []int
	for i, third := 0, len(sum)/3; i < third; i++ {
		for j := range 3 {
			order = append(order, i+(i*turn+j)%3*third)
		}
	}
	text := saltText + "$" + encode(sum, append(order, tail...)...)
	if rounds == impliedRounds {
		return text
	}
	return fmt.Sprintf("rounds=%d$%s", rounds, text)
}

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
