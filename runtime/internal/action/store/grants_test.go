package store

import (
	"strings"
	"testing"

	"github.com/drover-run/drover/sdk/abi"
)

func TestWithGrants(t *testing.T) {
	const table = "[grants.x]\ntarget = [\"read\"]\n"
	read := abi.Grants{Target: []string{"read"}}
	for name, tc := range map[string]struct {
		before string
		grants abi.Grants
		after  string // "" for a refusal
	}{
		"in an empty file":       {"", read, table},
		"after an unended line":  {"forks = 1", read, "forks = 1\n\n" + table},
		"beside a longer name":   {"[grants.xy]\nfacts = []\n", read, "[grants.xy]\nfacts = []\n\n" + table},
		"in its place":           {"[grants.x]\nfacts = [\n 'a',\n]\n\n# y\n[grants.y]\n", read, table + "\n# y\n[grants.y]\n"},
		"removed from between":   {"forks = 1\n\n" + table + "\n# y\n[grants.y]\n", abi.Grants{}, "forks = 1\n\n# y\n[grants.y]\n"},
		"an item stays one item": {"", abi.Grants{Facts: []string{"a\"]\ntarget = [\"exec"}}, "[grants.x]\nfacts = [\"a\\\"]\\ntarget = [\\\"exec\"]\n"},
		"not an inline table":    {"[grants]\nx = {facts = ['a']}\n", abi.Grants{}, ""},
		"not inside a string":    {"a = '''\n[grants.x]\n'''\n", read, ""},
		"not an unknown right":   {"", abi.Grants{Target: []string{"all"}}, ""},
	} {
		if got, err := withGrants("drover.toml", tc.before, "x", tc.grants); got != tc.after || (err != nil) != (tc.after == "") {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, tc.after)
		}
	}
}

func TestBadGrants(t *testing.T) {
	for content, cause := range map[string]string{
		"[grants.x]\ntarget = ['root']":  "choose from read, write, exec, become",
		"[grants.x]\ntarget = 'read'":    "write each grant as a list",
		"[grants.x]\nsecret = ['TOKEN']": `did you mean "secrets"?`,
	} {
		if _, err := parseGrants("drover.toml", content); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want %q", content, err, cause)
		}
	}
}
