package request

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A checksum is what a download must come to. The zero checksum accepts any.
type checksum struct{ algorithm, digest string }

// usual are the algorithms that every target has a program for.
var usual = []string{"md5", "sha1", "sha224", "sha256", "sha384", "sha512"}

// byOpenSSL has openssl's names for the others.
var byOpenSSL = map[string]string{
	"sha3_224": "sha3-224", "sha3_256": "sha3-256", "sha3_384": "sha3-384", "sha3_512": "sha3-512",
	"sha512_224": "sha512-224", "sha512_256": "sha512-256",
	"blake2b": "blake2b512", "blake2s": "blake2s256", "ripemd160": "ripemd160", "sm3": "sm3",
}

func newChecksum(algorithm, digest string) (checksum, error) {
	separator := func(r rune) bool { return (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z') }
	c := checksum{strings.ToLower(algorithm), strings.ToLower(strings.Join(strings.FieldsFunc(digest, separator), ""))}
	switch {
	case !slices.Contains(usual, c.algorithm) && byOpenSSL[c.algorithm] == "":
		return c, sdk.Errorf("the checksum algorithm %s is not supported", algorithm).Fix("use a name of Python's hashlib, such as sha256 or sha3_512")
	case c.digest == "" || strings.Trim(c.digest, "0123456789abcdef") != "":
		return c, sdk.Errorf("The checksum format is invalid").Fix("write the digest in hexadecimal")
	}
	return c, nil
}

// A summing finds a file's digest, by one of its two operations.
type summing struct {
	stat *abi.Stat
	run  *abi.Exec
}

func (c checksum) of(path string) summing {
	switch name := byOpenSSL[c.algorithm]; {
	case name != "":
		file := sdk.Quote(files.Operand(path))
		return summing{run: &abi.Exec{Scratch: true, Script: "[ ! -f " + file + " ] || exec openssl dgst -r -" + name + " <" + file}}
	case c.algorithm != "":
		return summing{stat: &abi.Stat{Path: path, Follow: true, Checksum: c.algorithm}}
	}
	return summing{}
}

func (s summing) ops() []abi.Op {
	switch {
	case s.run != nil:
		return []abi.Op{s.run}
	case s.stat != nil:
		return []abi.Op{s.stat}
	}
	return nil
}

func (s summing) digest() string {
	switch {
	case s.run != nil:
		digest, _, _ := strings.Cut(s.run.Stdout, " ")
		return digest
	case s.stat != nil:
		return s.stat.Entry.Checksum
	}
	return ""
}

// verify checks the download at path, which is meant for dest.
func (c checksum) verify(h *sdk.Host, path, dest string) error {
	sum := c.of(path)
	if err := files.Do(h, sum.ops()...); err != nil {
		return sdk.Errorf("find the download's %s checksum: %w", c.algorithm, err)
	}
	if sum.digest() != c.digest {
		return sdk.Errorf("The checksum for %s did not match %s; it was %s.", dest, c.digest, sum.digest()).
			Fix("check that url and checksum are for the same release")
	}
	return nil
}

// listedDigest finds name in a list as GNU's or BSD's tools or openssl write it, or
// takes a digest that stands alone.
func listedDigest(list, name string) string {
	list = strings.TrimPrefix(list, "\ufeff")
	if words := strings.Fields(list); len(words) == 1 {
		return words[0]
	}
	for line := range strings.Lines(list) {
		line = strings.TrimSpace(line)
		if _, rest, ok := strings.Cut(line, "("+name+")"); ok && strings.HasPrefix(strings.TrimSpace(rest), "=") {
			return strings.TrimLeft(rest, " =")
		}
		if i := strings.IndexAny(line, " \t"); i > 0 && strings.TrimLeft(line[i:], " \t*./") == strings.TrimLeft(name, ".") {
			return line[:i]
		}
	}
	return ""
}
