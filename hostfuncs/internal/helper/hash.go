package helper

import (
	"context"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"strings"
	"sync"

	"golang.org/x/crypto/blake2b"
	"golang.org/x/crypto/blake2s"

	"github.com/drover-run/drover/sdk/abi"
)

func init() {
	register(func(_ context.Context, op *abi.Hash) (err error) {
		op.Hex, err = Digest(op.Algorithm, strings.NewReader(op.Data))
		return err
	})
}

// buffers spare a tree of small files many times its size in garbage.
var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

const bufferSize = 32 << 10

// Digest returns the checksum of what r holds, in hexadecimal.
func Digest(algorithm string, r io.Reader) (string, error) {
	var h hash.Hash
	switch algorithm {
	case "md5":
		h = md5.New()
	case "sha1":
		h = sha1.New()
	case "sha224":
		h = sha256.New224()
	case "sha256":
		h = sha256.New()
	case "sha384":
		h = sha512.New384()
	case "sha512":
		h = sha512.New()
	case "sha512_224":
		h = sha512.New512_224()
	case "sha512_256":
		h = sha512.New512_256()
	case "sha3_224":
		h = sha3.New224()
	case "sha3_256":
		h = sha3.New256()
	case "sha3_384":
		h = sha3.New384()
	case "sha3_512":
		h = sha3.New512()
	case "blake2b":
		h, _ = blake2b.New512(nil) // only a key can be refused
	case "blake2s":
		h, _ = blake2s.New256(nil)
	default:
		return "", fmt.Errorf("the checksum %q is none of md5, sha1, blake2b, blake2s and the SHA-2 and SHA-3 kinds, such as sha256 and sha3_512", algorithm)
	}
	buffer := buffers.Get().(*[bufferSize]byte)
	defer buffers.Put(buffer)
	_, err := io.CopyBuffer(h, struct{ io.Reader }{r}, buffer[:]) // a file's WriteTo would make its own
	return hex.EncodeToString(h.Sum(nil)), err
}
