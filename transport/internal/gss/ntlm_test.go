package gss

import (
	"bytes"
	"encoding/hex"
	"slices"
	"testing"
)

// Package wsman's tests log in to other implementations of both mechanisms.

// The example of [MS-NLMP] 4.2.4.
func TestNTLMMatchesItsSpecification(t *testing.T) {
	n := NTLM(`Domain\User`, "Password", "", Binding{}).(*ntlm)
	info := slices.Concat([]byte{2, 0, 12, 0}, wide("Domain"), []byte{1, 0, 12, 0}, wide("Server"), make([]byte, 4))
	response, baseKey := n.respond([]byte("\x01\x23\x45\x67\x89\xab\xcd\xef"), bytes.Repeat([]byte{0xaa}, 8), make([]byte, 8), info)
	n.out = newNTLMDirection(bytes.Repeat([]byte{0x55}, 16), "client-to-server")
	signature, data, _ := n.Seal(wide("Plaintext"))
	for want, got := range map[string][]byte{
		"68cd0ab851e51c96aabc927bebef6a1c":     response[:16],
		"8de40ccadbc14a82f15cb0ad0de95ca3":     baseKey,
		"54e50165bf1936dc996020c1811b0f06fb5f": data,
		"010000007fb38ec5c55d497600000000":     signature,
	} {
		if hex.EncodeToString(got) != want {
			t.Errorf("got %x, want %s", got, want)
		}
	}
}

func TestNTLMRefusesABadChallenge(t *testing.T) {
	challenge := func(flags uint32, info string) []byte {
		message := le.AppendUint32([]byte(ntlmSignature+"\x02\x00\x00\x00--------"), flags)
		message = le.AppendUint16(le.AppendUint16(append(message, make([]byte, 16)...), uint16(len(info))), uint16(len(info)))
		return append(le.AppendUint32(message, 48), info...)
	}
	answer := func(challenge []byte) error {
		login := NTLM("user", "password", "HTTP/host", Binding{})
		_, _ = login.Step(nil) // the first step can't fail
		_, err := login.Step(challenge)
		return err
	}
	const timestamp, end = "\x07\x00\x08\x0012345678", "\x00\x00\x00\x00"
	good := challenge(offeredFlags, timestamp+end)
	if err := answer(good); err != nil {
		t.Fatal(err)
	}
	bad := [][]byte{
		challenge(offeredFlags&^flagSeal, timestamp+end), challenge(offeredFlags&^flag128, timestamp+end),
		challenge(offeredFlags, end), challenge(offeredFlags, timestamp+"\x01\x00\xff\xff"),
	}
	for size := range good {
		bad = append(bad, good[:size])
	}
	for _, message := range bad {
		if answer(message) == nil {
			t.Errorf("it answered %x", message)
		}
	}
}
