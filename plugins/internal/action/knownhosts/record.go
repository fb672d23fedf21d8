package knownhosts

import (
	"encoding/base64"
	"math/rand/v2"
	"strconv"
	"strings"
)

// A record is a line of known_hosts, as sshd(8) describes it.
type record struct{ line, marker, hosts, kind, blob, comment string }

func parse(line string) (record, bool) {
	k, fields := record{line: line}, strings.Fields(line)
	if len(fields) > 0 && fields[0][0] == '@' {
		k.marker, fields = fields[0], fields[1:]
	}
	if len(fields) < 3 || fields[0][0] == '#' {
		return k, false
	}
	k.hosts, k.kind, k.blob, k.comment = fields[0], fields[1], fields[2], strings.Join(fields[3:], " ")
	return k, true
}

const hashPrefix = "|1|"

func (k record) hashed() bool { return strings.HasPrefix(k.hosts, hashPrefix) }

// equal compares two records of one host, whose hashes differ by their salt.
func (k record) equal(other record) bool {
	return k.rivals(other) && k.blob == other.blob && (k.hosts == other.hosts || k.hashed() && other.hashed())
}

func (k record) rivals(other record) bool { return k.marker == other.marker && k.kind == other.kind }

// A host is a name to look for.
type host struct {
	name string
	sha1 func(data string) (hex string)
}

// matches reports whether a record's first field covers the host.
func (h host) matches(hosts string) bool {
	if rest, ok := strings.CutPrefix(hosts, hashPrefix); ok {
		encoded, _, _ := strings.Cut(rest, "|")
		salt, err := base64.StdEncoding.DecodeString(encoded)
		return err == nil && len(salt) == saltSize && h.hash(salt) == hosts
	}
	matched := false
	for pattern := range strings.SplitSeq(strings.ToLower(hosts), ",") {
		if pattern, negated := strings.CutPrefix(pattern, "!"); wildcard(pattern, h.name) {
			if matched = true; negated {
				return false
			}
		}
	}
	return matched
}

// wildcard matches ssh's patterns, in which only * and ? are special.
func wildcard(pattern, name string) bool {
	p, n, star, resume := 0, 0, -1, 0
	for n < len(name) {
		switch {
		case p < len(pattern) && pattern[p] == '*':
			p, star, resume = p+1, p+1, n
		case p < len(pattern) && (pattern[p] == '?' || pattern[p] == name[n]):
			p, n = p+1, n+1
		case star >= 0:
			resume++
			p, n = star, resume
		default:
			return false
		}
	}
	return strings.Trim(pattern[p:], "*") == ""
}

const saltSize = 20

// newSalt need only differ from other salts: it is written beside the hash.
func newSalt() []byte {
	salt := make([]byte, saltSize)
	for i := range salt {
		salt[i] = byte(rand.Uint32())
	}
	return salt
}

// hash is the HMAC-SHA1 (RFC 2104) of the name, built on the host's SHA-1 because
// crypto/hmac would add much to the module.
func (h host) hash(salt []byte) string {
	keyed := func(pad byte, data []byte) []byte {
		block := make([]byte, 64)
		copy(block, salt)
		for i := range block {
			block[i] ^= pad
		}
		hex := h.sha1(string(block) + string(data))
		sum := make([]byte, len(hex)/2)
		for i := range sum {
			n, _ := strconv.ParseUint(hex[2*i:2*i+2], 16, 8) // a digest is hexadecimal
			sum[i] = byte(n)
		}
		return sum
	}
	encode := base64.StdEncoding.EncodeToString
	return hashPrefix + encode(salt) + "|" + encode(keyed(0x5c, keyed(0x36, []byte(h.name))))
}
