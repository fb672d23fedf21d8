package knownhosts

import (
	"crypto/sha1"
	"fmt"
	"testing"

	"golang.org/x/crypto/ssh/knownhosts"
)

func TestMatches(t *testing.T) {
	h := host{"[db.test]:2222", func(data string) string { return fmt.Sprintf("%x", sha1.Sum([]byte(data))) }}
	for hosts, want := range map[string]bool{
		"other,[DB.test]:2222":             true,
		"db.test":                          false,
		"[*.test]:22??":                    true,
		"*,![db.*":                         false,
		"*.example":                        false,
		knownhosts.HashHostname(h.name):    true,
		knownhosts.HashHostname("db.test"): false,
		"|1|not base64|":                   false,
	} {
		if h.matches(hosts) != want {
			t.Errorf("%s: want %v", hosts, want)
		}
	}
}
