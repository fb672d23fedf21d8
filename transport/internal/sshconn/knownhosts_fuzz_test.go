package sshconn

import (
	"bytes"
	"crypto/ed25519"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// hostKeyText returns a key as a line of known_hosts has it.
func hostKeyText(t testing.TB) string {
	key, err := ssh.NewPublicKey(ed25519.NewKeyFromSeed(bytes.Repeat([]byte{7}, ed25519.SeedSize)).Public())
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key)))
}

// markersFor returns the marker of each line that gives a host a key, in a file of that text.
func markersFor(t *testing.T, dir, text, host string) (markers []string) {
	path := filepath.Join(dir, "known_hosts")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	keys, err := new(hostFile).lookup(path, host)
	if err != nil {
		t.Fatal(err)
	}
	for _, k := range keys {
		markers = append(markers, k.marker)
	}
	return markers
}

func TestALineThatSSHPassesOverVouchesForNothing(t *testing.T) {
	key, hashed := hostKeyText(t), knownhosts.HashHostname("web")
	for start, want := range map[string]int{
		"web": 1, "a|b|c|d,web": 1, hashed: 1, "@revoked web": 1, "@cert-authority " + hashed: 1,
		"@ web": 0, "@trusted web": 0, "#web": 0, "web\u00a0": 0,
		hashed + "x": 0, "x" + hashed: 0, "|2" + hashed[2:]: 0, "|x,web": 0,
	} {
		if got := markersFor(t, t.TempDir(), start+" "+key+"\n", "web"); len(got) != want {
			t.Errorf("%q gives %d keys, want %d", start, len(got), want)
		}
	}
}

// FuzzKnownHosts checks that no other line, and no way of saving the file, hides a line.
func FuzzKnownHosts(f *testing.F) {
	key, dir := hostKeyText(f), f.TempDir()
	f.Add("web " + key + " a long comment\n@cert-authority *.x,!web " + key + "\n")
	f.Add("|1|c2FsdA==|aGFzaA== " + key + "\n@revoked\n@revoked web ssh-rsa\n# web\n\x00")
	f.Fuzz(func(t *testing.T, others string) {
		revoked := "@revoked web " + key + "\n"
		want := append(markersFor(t, dir, "\n"+others, "web"), "revoked")
		slices.Sort(want)
		for _, text := range []string{
			"\n" + others + "\n" + revoked,
			"\ufeff" + strings.ReplaceAll(revoked+others, "\n", "\r\n"),
		} {
			got := markersFor(t, dir, text, "web")
			if slices.Sort(got); !slices.Equal(got, want) {
				t.Fatalf("%q: got %q, want %q", text, got, want)
			}
		}
	})
}

// FuzzHostPatterns compares the matching of names with that of regular expressions.
func FuzzHostPatterns(f *testing.F) {
	f.Add("db,WEB", "web")
	f.Add("*.example,!w?b.*", "web.example")
	f.Add("[*a*b]:22??,", "[aabab]:2222")
	key, dir, word := hostKeyText(f), f.TempDir(), regexp.MustCompile(`^[!-~]{1,200}$`)
	f.Fuzz(func(t *testing.T, patterns, host string) {
		if host = strings.ToLower(host); !word.MatchString(patterns) || !word.MatchString(host) || strings.ContainsAny(patterns[:1], "#@|") {
			return
		}
		var named, excluded bool
		for pattern := range strings.SplitSeq(strings.ToLower(patterns), ",") {
			pattern, negated := strings.CutPrefix(pattern, "!")
			if regexp.MustCompile("^" + strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern)) + "$").MatchString(host) {
				named, excluded = true, excluded || negated
			}
		}
		if got := markersFor(t, dir, patterns+" "+key, host); (len(got) > 0) != (named && !excluded) {
			t.Fatalf("%d keys, where it is named: %t, and excluded: %t", len(got), named, excluded)
		}
	})
}
