package edit

import (
	"slices"
	"strings"
	"testing"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
)

func TestSplitLines(t *testing.T) {
	want := []string{"a\r\n", "b\r", "c\f", "\n", "d\u2028", "e"}
	if got := splitLines(strings.Join(want, "")); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBlockRewrite(t *testing.T) {
	for _, tc := range []struct{ old, block, want, msg string }{
		{"a", "x", "a\n<\nx\n>\n", "Block inserted"},
		{"<\nx\n>\nb\n", "x\n", "<\nx\n>\nb\n", ""},
		{"a\n>\nold\n<\nb\n", "x", "a\n<\nx\n>\nb\n", "Block inserted"},
		{"a\n<\nx\n>\n", "", "a\n", "Block removed"},
		{"<\nkept\n", "x", "<\nkept\n<\nx\n>\n", "Block inserted"},
	} {
		b := blockInFile{state: "present", block: tc.block, marker: "{mark}", markerBegin: "<", markerEnd: ">"}
		if got, msg, err := b.rewrite(files.Text{Data: tc.old, Exists: true}); got != tc.want || msg != tc.msg || err != nil {
			t.Errorf("%q: got %q, %q, %v; want %q, %q", tc.old, got, msg, err, tc.want, tc.msg)
		}
	}
}

func TestLineEnsure(t *testing.T) {
	for _, tc := range []struct{ old, search, want, msg string }{
		{"a", "z", "a\nx\n", "line added"},
		{"x\na\n", "z", "x\na\n", ""},
		{"a1\na2\n", "a", "a1\nx\n", "line replaced"},
	} {
		l := lineInFile{line: sdk.Optional[string]{Value: "x", Set: true}, substring: sdk.Optional[string]{Value: tc.search, Set: true}}
		if got, msg, err := l.ensure(lines(tc.old)); strings.Join(got, "") != tc.want || msg != tc.msg || err != nil {
			t.Errorf("%q: got %q, %q, %v; want %q, %q", tc.old, got, msg, err, tc.want, tc.msg)
		}
	}
}

func TestINIRewrite(t *testing.T) {
	for _, tc := range []struct{ old, state, want string }{
		{"[s]\n;k = 0\nk = 2\n", "present", "[s]\nk = 1\n"},
		{"[s]\na = 0\n\n[t]\nk = 2\n", "present", "[s]\na = 0\nk = 1\n\n[t]\nk = 2\n"},
		{"[t]\n", "present", "[t]\n[s]\nk = 1\n"},
		{"[s]\n;k = 0\nk = 2\n", "absent", "[s]\n;k = 0\n"},
	} {
		f := iniFile{state: tc.state, section: "s", option: "k", values: []string{"1"}, exclusive: true, revived: true}
		if got, _, err := f.rewrite(files.Text{Data: tc.old, Exists: true}); got != tc.want || err != nil {
			t.Errorf("%q: got %q, %v; want %q", tc.old, got, err, tc.want)
		}
	}
}
