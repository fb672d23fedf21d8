package web

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
)

func TestVisible(t *testing.T) {
	for text, want := range map[string]string{
		"plain\ttext, größer שלום\n": "plain\ttext, größer שלום\n",
		"\x1b[2J\r\x7f\u0085":        `\u001b[2J\u000d\u007f\u0085`,
		"a\u202eb\u2066\u200b\u2028": `a\u202eb\u2066\u200b\u2028`,
		"\u3164\U000e0041":           `\u3164\udb40\udc41`,
		"\xff":                       "\ufffd",
	} {
		if got := visible(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestSplitLosesNothing(t *testing.T) {
	for _, tc := range [][3]string{{"a Bb b", "b", "a [B][b] [b]"}, {"İx Ⱥ", "x", "İ[x] Ⱥ"}, {"<.>", ".", "<[.]>"}, {"é", "\xc3", "é"}, {"ab", "", "ab"}} {
		var got strings.Builder
		for _, p := range split(tc[0], tc[1]) {
			if p.Found {
				p.Text = "[" + p.Text + "]"
			}
			got.WriteString(p.Text)
		}
		if got.String() != tc[2] {
			t.Errorf("%q in %q: got %q, want %q", tc[1], tc[0], got.String(), tc[2])
		}
	}
}

func TestWindow(t *testing.T) {
	for _, tc := range []struct {
		query string
		tail  bool
		want  string // the items, and the links to earlier and later ones
	}{
		{"", false, "[0 1]  #/?from=2"},
		{"from=2&q=a", false, "[2 3] #/?from=0&q=a #/?from=4&q=a"},
		{"from=-1", false, "[0 1]  #/?from=2"},
		{"from=99999999999999999999", false, "[3 4] #/?from=1 "},
		{"", true, "[3 4] #/?from=1 "},
		{"from=1", true, "[1 2] #/?from=0 #/"},
	} {
		query, _ := url.ParseQuery(tc.query) // each is well formed
		items, w := windowOf(view{"/", query}, []int{0, 1, 2, 3, 4}, 2, tc.tail)
		if got := fmt.Sprint(items, " ", w.Earlier, " ", w.Later); got != tc.want {
			t.Errorf("%q: got %q, want %q", tc.query, got, tc.want)
		}
	}
}
