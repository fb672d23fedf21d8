package edit

import (
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
)

func TestSplitLines(t *testing.T) {
	want := []string{"a\r\n", "b\r", "c\f", "\n", "d\u2028", "e"}
	if got := slices.Collect(splitLines(strings.Join(want, ""))); !slices.Equal(got, want) {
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
		if got, msg, err := l.ensure(tc.old); got != tc.want || msg != tc.msg || err != nil {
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

// numbered returns lines that fill many windows.
func numbered(n int) string {
	var b strings.Builder
	for i := range n {
		b.WriteString("line " + strconv.Itoa(i) + ".\n")
	}
	return b.String()
}

func TestAScanMeetsEachLineOnce(t *testing.T) {
	all := scanner{splitLines, where(func(string) bool { return true })}
	for _, text := range []string{"", numbered(20_000), numbered(20_000) + "open", strings.Repeat("x", 3*window) + "\r\n\f", strings.Repeat("\n", window+1)} {
		for _, backward := range []bool{false, true} {
			var got []string
			err := all.each(text, backward, func(line span) bool {
				got = append(got, text[line.from:line.to])
				return true
			})
			if backward {
				slices.Reverse(got)
			}
			if want := slices.Collect(splitLines(text)); err != nil || !slices.Equal(got, want) {
				t.Errorf("backward %v: got %d lines, %v; want %d", backward, len(got), err, len(want))
			}
		}
	}
}

func TestAnEditCopiesTheTextOnce(t *testing.T) {
	old := numbered(200_000)
	l := lineInFile{line: sdk.Optional[string]{Value: "x", Set: true}, substring: sdk.Optional[string]{Value: "line 7.", Set: true}}
	b := blockInFile{state: "present", block: "x", marker: "{mark}", markerBegin: "<", markerEnd: ">"}
	for name, tc := range map[string]struct {
		edit func() string
		want string
	}{
		"replace": {func() string { text, _, _ := l.ensure(old); return text }, strings.Replace(old, "line 7.", "x", 1)},
		"remove":  {func() string { text, _, _ := l.remove(old); return text }, strings.Replace(old, "line 7.\n", "", 1)},
		"block":   {func() string { text, _, _ := b.rewrite(files.Text{Data: old, Exists: true}); return text }, old + "<\nx\n>\n"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		got := tc.edit()
		runtime.ReadMemStats(&after)
		if bytes := int(after.TotalAlloc - before.TotalAlloc); got != tc.want || bytes > len(old)*3/2 {
			t.Errorf("%s: it allocated %d bytes for a text of %d, and the result is right: %v", name, bytes, len(old), got == tc.want)
		}
	}
}
