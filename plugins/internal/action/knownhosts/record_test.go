package knownhosts

import (
	"crypto/sha1"
	"fmt"
	"strings"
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

func TestANameIsOneHost(t *testing.T) {
	for name, want := range map[string]string{"a.test,b.test": "Comma separated", "a.test b.test": "must be one host"} {
		if _, err := new(knownHosts).wanted(host{name: name}, newSalt); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q gives %v, want %q", name, err, want)
		}
	}
}
