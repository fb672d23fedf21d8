package helper

import (
	"context"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"strings"

	"github.com/drover-run/drover/sdk/abi"
)

func init() {
	register(func(_ context.Context, op *abi.Hash) (err error) {
		op.Hex, err = Digest(op.Algorithm, strings.NewReader(op.Data))
		return err
	})
}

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
	default:
		return "", fmt.Errorf("the checksum %q is none of md5, sha1, sha224, sha256, sha384 and sha512", algorithm)
	}
	_, err := io.Copy(h, r)
	return hex.EncodeToString(h.Sum(nil)), err
}
