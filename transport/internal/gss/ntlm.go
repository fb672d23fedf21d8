package gss

import (
	"bytes"
	"crypto/hmac"
	"crypto/md5"
	"crypto/rand"
	"crypto/rc4"
	"errors"
	"slices"
	"strings"
	"unicode/utf16"

	"golang.org/x/crypto/md4" //nolint:staticcheck // NTLM is made of it
)

// This file is NTLMv2 as in [MS-NLMP], whose section numbers it gives. The released
// Azure/go-ntlmssp refuses key exchange and gives no session key, so it can't
// seal, and it sends no channel binding.

// Flags, 2.2.2.5.
const (
	flagUnicode       = 1 << 0
	flagRequestTarget = 1 << 2
	flagSign          = 1 << 4
	flagSeal          = 1 << 5
	flagNTLM          = 1 << 9
	flagAlwaysSign    = 1 << 15
	flagExtended      = 1 << 19
	flagTargetInfo    = 1 << 23
	flagVersion       = 1 << 25
	flag128           = 1 << 29
	flagKeyExchange   = 1 << 30

	// Every Windows since Vista grants these, so their lack is a downgrade.
	requiredFlags = flagUnicode | flagSign | flagSeal | flagExtended | flag128 | flagKeyExchange
	offeredFlags  = requiredFlags | flagRequestTarget | flagNTLM | flagAlwaysSign | flagTargetInfo | flagVersion
)

// Attributes of the target's information, 2.2.2.1.
const (
	avEnd        = 0
	avFlags      = 6
	avTimestamp  = 7
	avTargetName = 9
	avBinding    = 10

	avFlagMIC = 2
)

const (
	ntlmSignature = "NTLMSSP\x00"
	ntlmVersion   = "\x0a\x00\x00\x00\x00\x00\x00\x0f" // 2.2.2.10
)

var errChallenge = errors.New("the server's NTLM challenge is malformed")

type ntlm struct {
	user, domain, password, service string
	binding                         Binding
	negotiate                       []byte
	out, in                         *ntlmDirection
}

// NTLM returns a login to a service, such as HTTP/host. The user may be given as
// DOMAIN\name or name@domain.
func NTLM(user, password, service string, binding Binding) Context {
	n := &ntlm{user: user, password: password, service: service, binding: binding}
	if domain, name, ok := strings.Cut(user, `\`); ok {
		n.domain, n.user = domain, name
	}
	return n
}

func (n *ntlm) Established() bool { return n.out != nil }

func (n *ntlm) Step(token []byte) ([]byte, error) {
	if n.negotiate != nil {
		return n.authenticate(token)
	}
	n.negotiate = le.AppendUint32([]byte(ntlmSignature+"\x01\x00\x00\x00"), offeredFlags)
	n.negotiate = append(n.negotiate, strings.Repeat("\x00\x00\x00\x00\x28\x00\x00\x00", 2)+ntlmVersion...) // no domain or workstation
	return n.negotiate, nil
}

// authenticate answers a challenge, 3.1.5.1.2.
func (n *ntlm) authenticate(challenge []byte) ([]byte, error) {
	if len(challenge) < 48 || !bytes.HasPrefix(challenge, []byte(ntlmSignature+"\x02\x00\x00\x00")) {
		return nil, errChallenge
	}
	flags := le.Uint32(challenge[20:]) & offeredFlags
	if flags&requiredFlags != requiredFlags {
		return nil, errors.New("the server does not offer NTLMv2 with 128-bit sealing")
	}
	size, offset := uint64(le.Uint16(challenge[40:])), uint64(le.Uint32(challenge[44:]))
	if offset+size > uint64(len(challenge)) {
		return nil, errChallenge
	}
	info, now, err := n.amend(challenge[offset : offset+size])
	if err != nil {
		return nil, err
	}
	response, baseKey := n.respond(challenge[24:32], random(8), now, info)
	key := random(16)
	exchanged := make([]byte, len(key))
	newRC4(baseKey).XORKeyStream(exchanged, key)

	const micAt, payloadAt = 72, 88 // 2.2.1.3
	message, payload := []byte(ntlmSignature+"\x03\x00\x00\x00"), []byte(nil)
	for _, field := range [][]byte{make([]byte, 24), response, wide(n.domain), wide(n.user), nil, exchanged} {
		if len(field) > 0xffff {
			return nil, errors.New("the user's name or the server's NTLM challenge is too long")
		}
		message = le.AppendUint16(le.AppendUint16(message, uint16(len(field))), uint16(len(field)))
		message = le.AppendUint32(message, uint32(payloadAt+len(payload)))
		payload = append(payload, field...)
	}
	message = slices.Concat(le.AppendUint32(message, flags), []byte(ntlmVersion), make([]byte, payloadAt-micAt), payload)
	copy(message[micAt:], hmacMD5(key, n.negotiate, challenge, message))
	n.out, n.in = newNTLMDirection(key, "client-to-server"), newNTLMDirection(key, "server-to-client")
	return message, nil
}

// amend returns the target's information with what the client adds to it, and the
// server's time.
func (n *ntlm) amend(info []byte) (amended, now []byte, err error) {
	add := func(id uint16, value []byte) {
		amended = append(le.AppendUint16(le.AppendUint16(amended, id), uint16(len(value))), value...)
	}
	var flags uint32
	for len(info) >= 4 && le.Uint16(info) != avEnd {
		id, end := le.Uint16(info), 4+int(le.Uint16(info[2:]))
		if end > len(info) {
			return nil, nil, errChallenge
		}
		switch value := info[4:end]; {
		case id == avFlags && len(value) == 4:
			flags = le.Uint32(value)
		case id == avTargetName || id == avBinding:
			// A relay would put the real server's here, for us to sign.
		case id == avTimestamp:
			now = value
			fallthrough
		default:
			add(id, value)
		}
		info = info[end:]
	}
	if len(now) != 8 { // without it a server checks no MIC
		return nil, nil, errChallenge
	}
	add(avFlags, le.AppendUint32(nil, flags|avFlagMIC))
	add(avBinding, n.binding[:])
	add(avTargetName, wide(n.service))
	add(avEnd, nil)
	return amended, now, nil
}

// respond proves the password, 3.3.2.
func (n *ntlm) respond(serverNonce, clientNonce, now, info []byte) (response, baseKey []byte) {
	hash := md4.New()
	hash.Write(wide(n.password))
	key := hmacMD5(hash.Sum(nil), wide(strings.ToUpper(n.user)+n.domain))
	reserved := make([]byte, 4)
	signed := slices.Concat([]byte{1, 1, 0, 0}, reserved, now, clientNonce, reserved, info, reserved)
	proof := hmacMD5(key, serverNonce, signed)
	return slices.Concat(proof, signed), hmacMD5(key, proof)
}

func (n *ntlm) Seal(message []byte) (header, data []byte, err error) {
	data = n.out.crypt(message)
	return n.out.sign(message), data, nil
}

func (n *ntlm) Unseal(header, data []byte) ([]byte, error) {
	message := n.in.crypt(data)
	if !hmac.Equal(header, n.in.sign(message)) {
		return nil, errForged
	}
	return message, nil
}

// An ntlmDirection protects what one side sends, 3.4.
type ntlmDirection struct {
	signingKey []byte
	cipher     *rc4.Cipher
	sequence   uint32
}

func newNTLMDirection(sessionKey []byte, direction string) *ntlmDirection {
	derive := func(use string) []byte {
		key := md5.Sum(slices.Concat(sessionKey, []byte("session key to "+direction+" "+use+" key magic constant\x00")))
		return key[:]
	}
	return &ntlmDirection{signingKey: derive("signing"), cipher: newRC4(derive("sealing"))}
}

func (d *ntlmDirection) crypt(in []byte) []byte {
	out := make([]byte, len(in))
	d.cipher.XORKeyStream(out, in)
	return out
}

func (d *ntlmDirection) sign(message []byte) []byte {
	sequence := le.AppendUint32(nil, d.sequence)
	d.sequence++
	return slices.Concat([]byte{1, 0, 0, 0}, d.crypt(hmacMD5(d.signingKey, sequence, message)[:8]), sequence)
}

func newRC4(key []byte) *rc4.Cipher {
	cipher, _ := rc4.NewCipher(key) // every key here has 16 bytes
	return cipher
}

func hmacMD5(key []byte, parts ...[]byte) []byte {
	h := hmac.New(md5.New, key)
	for _, part := range parts {
		h.Write(part)
	}
	return h.Sum(nil)
}

func random(size int) []byte {
	b := make([]byte, size)
	rand.Read(b)
	return b
}

// wide returns text as UTF-16LE.
func wide(text string) (b []byte) {
	for _, unit := range utf16.Encode([]rune(text)) {
		b = le.AppendUint16(b, unit)
	}
	return b
}
