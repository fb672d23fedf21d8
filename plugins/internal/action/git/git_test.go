package git

import (
	"strings"
	"testing"
)

func TestResolve(t *testing.T) {
	all := parseRefs("ref: refs/heads/main\tHEAD\n1\tHEAD\n2\trefs/heads/both\n3\trefs/tags/both\n4\trefs/tags/v1\n5\trefs/tags/v1^{}\n")
	for version, want := range map[string]target{
		"HEAD": {kind: branch, name: "main", commit: "1"},
		"both": {kind: branch, name: "both", commit: "2"},
		"v1":   {kind: tag, name: "v1", commit: "5", annotated: true},
		"abc":  {kind: commit, name: "abc", commit: "abc"},
	} {
		if got := all.resolve(version); got != want {
			t.Errorf("%s: got %+v, want %+v", version, got, want)
		}
	}
}

func TestFetchArguments(t *testing.T) {
	for _, tc := range []struct {
		g    git
		kind kind
		want string
	}{
		{git{}, tag, "fetch o --tags"},
		{git{force: true}, branch, "-c remote.o.fetch=+refs/heads/v:refs/remotes/o/v fetch --force o --tags"},
		{git{refspec: "r"}, commit, "fetch o --tags r"},
		{git{depth: 1}, tag, "fetch --depth=1 o +refs/tags/v:refs/tags/v"},
		{git{depth: 1}, commit, "fetch o --tags"},
		{git{bare: true}, branch, "fetch o +refs/heads/*:refs/heads/* +refs/tags/*:refs/tags/*"},
	} {
		tc.g.remote = "o"
		if got := strings.Join(tc.g.fetchArguments(target{kind: tc.kind, name: "v"}), " "); got != tc.want {
			t.Errorf("got %s, want %s", got, tc.want)
		}
	}
}

func TestAllowedSigner(t *testing.T) {
	const status = "[GNUPG:] GOODSIG 1 [GNUPG:] VALIDSIG FORGED\n[GNUPG:] VALIDSIG SUB 2020-01-01 1 0 4 0 22 8 00 PRIMARY\n"
	for allowed, want := range map[string]bool{"sub": true, "PRIMARY": true, "FORGED": false, "": false} {
		if _, got := allowedSigner(status, []string{allowed}); got != want {
			t.Errorf("%q: got %v", allowed, got)
		}
	}
}
