// Package vault reads and writes Ansible Vault's formats 1.1 and 1.2. [Open]
// gathers the user's passwords into a [Keyring], which decrypts; [Encrypt] takes
// one of its secrets. No error holds a password or any plaintext.
package vault

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
)

const (
	magic      = "$ANSIBLE_VAULT"
	cipherName = "AES256"
	bom        = "\ufeff"
	saltSize   = 32
	iterations = 10000
	lineWidth  = 80
)

// Encrypted reports whether data is in the vault format.
func Encrypted(data []byte) bool {
	return bytes.HasPrefix(bytes.TrimPrefix(data, []byte(bom)), []byte(magic+";"))
}

// Encrypt returns plain in format 1.2 if s has a label of its own, else in 1.1.
func Encrypt(plain []byte, s Secret) ([]byte, error) {
	e := envelope{label: s.Label, salt: []byte(s.Salt)}
	if s.Salt == "" {
		e.salt = make([]byte, saltSize)
		rand.Read(e.salt)
	}
	stream, macKey, err := derive(s, e.salt)
	if err != nil {
		return nil, err
	}
	pad := aes.BlockSize - len(plain)%aes.BlockSize
	e.body = slices.Concat(plain, bytes.Repeat([]byte{byte(pad)}, pad))
	stream.XORKeyStream(e.body, e.body)
	e.mac = sign(macKey, e.body)
	return e.format(), nil
}

// An envelope is the parts of a vaulted text.
type envelope struct {
	label           string
	salt, mac, body []byte
}

func (e envelope) format() []byte {
	header := magic + ";1.1;" + cipherName
	if e.label != "" && e.label != DefaultLabel {
		header = magic + ";1.2;" + cipherName + ";" + e.label
	}
	inner := hex.AppendEncode([]byte(hex.EncodeToString(e.salt)+"\n"+hex.EncodeToString(e.mac)+"\n"), e.body)
	out := slices.Grow([]byte(header+"\n"), (2*len(inner)/lineWidth+1)*(lineWidth+1))
	for line := range slices.Chunk(inner, lineWidth/2) {
		out = append(hex.AppendEncode(out, line), '\n')
	}
	return out
}

func parse(data []byte) (envelope, error) {
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte(bom)))
	if !Encrypted(data) {
		return envelope{}, problem.New("this is not vault-encrypted data").Fix("it must start with a line such as %s;1.1;%s", magic, cipherName)
	}
	header, rest, _ := bytes.Cut(data, []byte("\n"))
	fields := strings.Split(strings.TrimSpace(string(header)), ";")
	if len(fields) < 3 || len(rest) == 0 {
		return envelope{}, problem.New("the vault's header is incomplete, or not on a line of its own").Fix("in YAML, write the value as a block: !vault |")
	}
	if fields[1] != "1.1" && fields[1] != "1.2" || strings.TrimSpace(fields[2]) != cipherName {
		return envelope{}, problem.New("vault format %.10q with cipher %.10q is not supported", fields[1], fields[2]).Fix("encrypt it again in format 1.1 or 1.2 with %s", cipherName)
	}
	e := envelope{label: DefaultLabel}
	if len(fields) > 3 {
		e.label = strings.TrimSpace(fields[3])
	}
	digits := make([]byte, 0, len(rest))
	for line := range bytes.FieldsSeq(rest) {
		digits = append(digits, line...)
	}
	inner, err := hex.AppendDecode(nil, digits)
	parts := bytes.Split(inner, []byte("\n"))
	if err != nil || len(parts) != 3 {
		return envelope{}, damaged()
	}
	for i, part := range []*[]byte{&e.salt, &e.mac, &e.body} {
		if *part, err = hex.AppendDecode(nil, parts[i]); err != nil || len(*part) == 0 {
			return envelope{}, damaged()
		}
	}
	if len(e.body)%aes.BlockSize != 0 {
		return envelope{}, damaged()
	}
	return e, nil
}

func damaged() error {
	return problem.New("the vault-encrypted data is damaged or cut short").Fix("restore it from version control; a merge conflict or a partial paste does this")
}

// open returns the plaintext, or false if s is not the secret that sealed e.
func (e envelope) open(s Secret) ([]byte, bool, error) {
	stream, macKey, err := derive(s, e.salt)
	if err != nil || !hmac.Equal(e.mac, sign(macKey, e.body)) {
		return nil, false, err
	}
	plain := make([]byte, len(e.body))
	stream.XORKeyStream(plain, e.body)
	pad := int(plain[len(plain)-1])
	if pad == 0 || pad > aes.BlockSize {
		return nil, false, damaged()
	}
	return plain[:len(plain)-pad], true, nil
}

// derive stretches a password into the cipher's key, the MAC's key and the counter.
func derive(s Secret, salt []byte) (stream cipher.Stream, macKey []byte, err error) {
	keys, err := pbkdf2.Key(sha256.New, s.password(), salt, iterations, 64+aes.BlockSize)
	if err != nil {
		return nil, nil, err
	}
	block, err := aes.NewCipher(keys[:32])
	if err != nil {
		return nil, nil, err
	}
	return cipher.NewCTR(block, keys[64:]), keys[32:64], nil
}

func sign(key, body []byte) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write(body)
	return mac.Sum(nil)
}
