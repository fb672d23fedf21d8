package command

import (
	"testing"

	"github.com/drover-run/drover/sdk/abi"
)

func TestAfterFirstWord(t *testing.T) {
	for line, want := range map[string]string{
		"a":             "",
		" a  'b c' >d ": "  'b c' >d",
		`'a b' c`:       " c",
		`a\ b c`:        " c",
		`"a\" b" c`:     " c",
		`'a\' b`:        " b",
	} {
		if got := afterFirstWord(line); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestEnterable(t *testing.T) {
	for name, tc := range map[string]struct {
		dir   string
		entry abi.Entry
		want  bool
	}{
		"no chdir":        {"", abi.Entry{}, true},
		"an open folder":  {"/d", abi.Entry{Kind: abi.Directory, Access: 1}, true},
		"a closed folder": {"/d", abi.Entry{Kind: abi.Directory, Access: 6}, false},
		"a program":       {"/d", abi.Entry{Kind: abi.File, Access: 7}, false},
	} {
		if err := (&guard{dir: tc.dir}).enterable(tc.entry); (err == nil) != tc.want {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
