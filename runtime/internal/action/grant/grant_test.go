package grant

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/drover-run/drover/sdk/abi"
)

func config(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "drover.toml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// table reads the lines of one table, with ; between them.
func table(t *testing.T, lines string) abi.Grants {
	t.Helper()
	all, err := parse("drover.toml", "[grants.x]\n"+strings.ReplaceAll(lines, ";", "\n"))
	if err != nil {
		t.Fatal(err)
	}
	return all["x"]
}

func TestAdd(t *testing.T) {
	const read, added = `target = ["read"]`, "[grants.x]\ntarget = [\"read\"]\n"
	for name, tc := range map[string]struct{ before, more, after string }{ // after is "" for a refusal
		"to an empty file":       {"", read, added},
		"after an unended line":  {"forks = 1", read, "forks = 1\n\n" + added},
		"beside a longer name":   {"[grants.xy]\nfacts = []\n", read, "[grants.xy]\nfacts = []\n\n" + added},
		"past a string":          {"a = '''\n[grants.x]\n'''\n", read, "a = '''\n[grants.x]\n'''\n\n" + added},
		"nothing new":            {"[grants.x]\ntarget=['read'] # why", read, "[grants.x]\ntarget=['read'] # why"},
		"to an empty list":       {"[grants.x]\ntarget = [] # none]\n", read, "[grants.x]\ntarget = [\"read\"] # none]\n"},
		"to a dotted key":        {"grants.x.target = ['exec']\n", read, "grants.x.target = ['exec', \"read\"]\n"},
		"beside dotted keys":     {"[grants]\n'x'.facts = [] # a\ny.facts = []\n", read, "[grants]\n'x'.facts = [] # a\n'x'.target = [\"read\"]\ny.facts = []\n"},
		"an item stays one item": {"", `facts = ["a\"]\ntarget = [\"exec"]`, "[grants.x]\nfacts = [\"a\\\"]\\ntarget = [\\\"exec\"]\n"},
		"not to an inline table": {"[grants]\nx = {facts = ['a']}\n", read, ""},
		"among comments": {
			"# top\n[ grants.\"x\" ] # ours\n# first\ntarget = ['exec'] # reviewed\n\n# y\n[grants.y]\n", read + `;facts = ["a"]`,
			"# top\n[ grants.\"x\" ] # ours\n# first\ntarget = ['exec', \"read\"] # reviewed\nfacts = [\"a\"]\n\n# y\n[grants.y]\n",
		},
		"a line each": {
			"[grants.x]\ncommands = [\n  ['a', '#'] # it's ] fine\n  # ['old'],\n]\n", `commands = [["b"], ["c", "*"]]`,
			"[grants.x]\ncommands = [\n  ['a', '#'], # it's ] fine\n  # ['old'],\n  [\"b\"],\n  [\"c\", \"*\"],\n]\n",
		},
		"saved on Windows": {
			"\ufeff[grants.x]\r\nfacts = [\r\n\t'a', # b\r\n]\r\n", read + `;facts = ["c"]`,
			"\ufeff[grants.x]\r\nfacts = [\r\n\t'a', # b\r\n\t\"c\",\r\n]\r\ntarget = [\"read\"]\r\n",
		},
	} {
		if got, err := Add(config(t, tc.before), "x", table(t, tc.more)); string(got) != tc.after || (err != nil) != (tc.after == "") {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, tc.after)
		}
	}
	if got, err := Add(config(t, ""), "x", abi.Grants{Target: []string{"all"}}); err == nil {
		t.Errorf("an unknown right gave %q", got)
	}
}

func TestRemove(t *testing.T) {
	for before, after := range map[string]string{
		"forks = 1\n\n[grants.x]\npaths = [\n]\n\n# y\n[grants.y]\n": "forks = 1\n\n# y\n[grants.y]\n",
		"forks = 1\r\n\r\n[grants.x]\r\nfacts = ['a'] # b\r\n":       "forks = 1\r\n",
		"[grants]\nx = {facts = ['a']}\n":                            "", // refused
	} {
		if got, err := Remove(config(t, before), "x"); string(got) != after || (err != nil) != (after == "") {
			t.Errorf("%q: got %q, %v; want %q", before, got, err, after)
		}
	}
}

func TestBadGrants(t *testing.T) {
	for line, cause := range map[string]string{
		"target = ['root']":          "choose from read, write, exec, become",
		"target = 'read'":            "write each grant as a list",
		"secret = ['TOKEN']":         `did you mean "secrets"?`,
		"commands = ['nginx -t']":    `commands = [["nginx", "-t"]]`,
		"commands = [['*']]":         "begin each with a program's name",
		"commands = [[]]":            "begin each with a program's name",
		"commands = [['./run']]":     "begin each with a program's name",
		"paths = ['etc/**']":         "a whole POSIX path",
		"paths = ['/etc/../**']":     "a whole POSIX path",
		`paths = ['C:\inetpub\**']`:  "a whole POSIX path",
		"paths = ['/etc/**/*.conf']": "only at the end",
	} {
		if _, err := parse("drover.toml", "[grants.x]\n"+line); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want %q", line, err, cause)
		}
	}
}

func TestEveryGrantHasAKey(t *testing.T) {
	if keys, fields := len(keysOf(new(abi.Grants))), reflect.TypeFor[abi.Grants]().NumField(); keys != fields {
		t.Errorf("%d keys for %d fields", keys, fields)
	}
}

func TestGrantingNeverGivesMoreThanWasAskedOrHeld(t *testing.T) {
	const site, reload, whole = `target = ["write"];paths = ["/a/**"]`, `target = ["exec"];commands = [["b"]]`, `target = ["exec"]`
	for name, tc := range map[string]struct {
		actions        []string
		before, wanted string
	}{
		"confined actions add up":    {[]string{site, reload}, "", `target = ["write", "exec"];paths = ["/a/**"];commands = [["b"]]`},
		"one asks for the whole":     {[]string{site, whole}, "", `target = ["write", "exec"]`},
		"a new right comes confined": {[]string{reload}, `target = ["read"]`, `target = ["read", "exec"];commands = [["b"]]`},
		"the operator's limit stays": {[]string{site, whole}, `paths = ["/c"]`, `target = ["write", "exec"];paths = ["/c", "/a/**"]`},
		"an empty limit stays too":   {[]string{whole}, `commands = []`, `target = ["exec"];commands = []`},
		"a wider pattern is enough":  {[]string{site}, `paths = ["/**"]`, `target = ["write"];paths = ["/**"]`},
	} {
		var m abi.Manifest
		for _, needs := range tc.actions {
			m.Plugins = append(m.Plugins, abi.Declaration{Kind: abi.Action, Needs: new(table(t, needs))})
		}
		before := table(t, tc.before)
		if got := strings.Join(Lines(union(before, Missing(&m, before))), ";"); got != tc.wanted {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestGrown(t *testing.T) {
	const site = `target = ["read", "write"];paths = ["/a/**"]`
	for _, tc := range []struct {
		before, now string
		want        []string
	}{
		{site, `target = ["read"];paths = ["/a/b/*.conf"]`, nil},
		{`target = ["read", "write"]`, site, nil},
		{site, `target = ["read"];paths = ["/a/**", "/b"];http = ["h"]`, []string{`paths = ["/b"]`, `http = ["h"]`}},
		{site, `target = ["write"]`, []string{"the whole target, no longer only some paths and commands"}},
		{site, `target = ["read"];commands = [["a"]]`, []string{`commands = [["a"]]`, "reading any file, no longer only some paths"}},
		{`commands = [["a", "b"]]`, `commands = [["a", "*"]]`, []string{`commands = [["a", "*"]]`}},
	} {
		if got := Grown(table(t, tc.now), table(t, tc.before)); !slices.Equal(got, tc.want) {
			t.Errorf("from %s to %s: got %q", tc.before, tc.now, got)
		}
	}
}
