package packages

import (
	"encoding/base64"
	"errors"
	"strings"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A pgpKey is a public key or subkey of OpenPGP, as RFC 9580 describes it. Nothing here
// verifies one: that is for rpm.
type pgpKey struct {
	fingerprint, id string // in upper case
	subkey          bool
}

func (k pgpKey) goesBy(id string) bool { return id == k.fingerprint || strings.HasSuffix(k.id, id) }

var (
	errKeyVersion = errors.New("a key is of neither version 4 nor 6")
	errPacket     = errors.New("a packet is malformed")
)

// parseKeys returns the keys in a file, which is binary or has any number of armoured blocks.
func parseKeys(text string) (keys []pgpKey, err error) {
	blocks := strings.Split(text, "-----BEGIN PGP PUBLIC KEY BLOCK-----")[1:]
	if len(blocks) > 0 {
		text = ""
	}
	for _, block := range blocks {
		var encoded strings.Builder
		block, _, _ = strings.Cut(block, "-----END")
		for line := range strings.Lines(block) {
			if line = strings.TrimSpace(line); !strings.Contains(line, ":") && (len(line) != 5 || line[0] != '=') { // a header, the checksum
				encoded.WriteString(line)
			}
		}
		packets, err := base64.StdEncoding.DecodeString(encoded.String())
		if err != nil {
			return nil, err
		}
		text += string(packets)
	}
	for text != "" {
		var tag byte
		var body string
		if tag, body, text, err = cutPacket(text); err != nil {
			return nil, err
		}
		const publicKey, publicSubkey = 6, 14
		if tag == publicKey || tag == publicSubkey {
			key, err := identify(body)
			if key.subkey = tag == publicSubkey; err != nil {
				return nil, err
			}
			keys = append(keys, key)
		}
	}
	return keys, nil
}

// cutPacket takes the first packet from data. Keys have none of unknown or partial length.
func cutPacket(data string) (tag byte, body, rest string, err error) {
	if len(data) < 3 || data[0]&0x80 == 0 {
		return 0, "", "", errPacket
	}
	start, size, offset := 1, 1, 0 // of the length, and what is added to it
	switch tag = data[0] & 0x3f; {
	case data[0]&0x40 == 0:
		tag, size = tag>>2, 1<<(tag&3)
	case data[1] == 255:
		start, size = 2, 4
	case data[1] >= 224:
		return 0, "", "", errPacket
	case data[1] >= 192:
		size, offset = 2, 192-192<<8
	}
	if size > 4 || len(data) < start+size {
		return 0, "", "", errPacket
	}
	length := 0
	for _, digit := range []byte(data[start : start+size]) {
		length = length<<8 | int(digit)
	}
	if data, length = data[start+size:], length+offset; length > len(data) {
		return 0, "", "", errPacket
	}
	return tag, data[:length], data[length:], nil
}

func identify(body string) (pgpKey, error) {
	n := len(body)
	hash := abi.Hash{Algorithm: "sha1", Data: string([]byte{0x99, byte(n >> 8), byte(n)}) + body}
	switch {
	case strings.HasPrefix(body, "\x06"):
		hash = abi.Hash{Algorithm: "sha256", Data: string([]byte{0x9b, byte(n >> 24), byte(n >> 16), byte(n >> 8), byte(n)}) + body}
	case !strings.HasPrefix(body, "\x04"):
		return pgpKey{}, errKeyVersion
	}
	if err := sdk.Help(&hash); err != nil {
		return pgpKey{}, err
	}
	fingerprint := strings.ToUpper(hash.Hex)
	if body[0] == 6 {
		return pgpKey{fingerprint: fingerprint, id: fingerprint[:16]}, nil
	}
	return pgpKey{fingerprint: fingerprint, id: fingerprint[24:]}, nil
}
