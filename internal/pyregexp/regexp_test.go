package pyregexp

import (
	"strings"
	"testing"
	"time"
)

// The wanted results are those of Python 3.14's re.sub.
func TestReplace(t *testing.T) {
	const refused = "(an error)"
	for _, tc := range []struct{ pattern, text, template, want string }{
		{`(.*)`, `node-42`, `<\1>`, `<node-42><>`},
		{`x*`, `axbc`, `-`, `-a--b-c-`},
		{`|a`, `aba`, `-`, `---b---`},
		{`a*?`, `baac`, `[\g<0>]`, `[]b[][a][][a][]c[]`},
		{`\b`, `one two`, `|`, `|one| |two|`},
		{`^`, "a\nb", `>`, ">a\nb"},
		{`(?m)^`, "a\nb\n", `>`, ">a\n>b\n>"},
		{`$`, "a\n", `!`, "a!\n!"},
		{`(?m)$`, "a\nb\n", `!`, "a!\nb!\n!"},
		{`a\Z`, "a\n", `x`, "a\n"},
		{`(?P<n>\d+)(-)?(?P<m>x)?`, `1-x 22`, `\g<m>\2\1$1`, `x-1$1 22$1`},
		{`(?P<q>['"]).*?(?P=q)`, `a "b" 'c"'`, `Q`, `a Q Q`},
		{`(a)?(?(1)b|c)`, `ab c ac`, `X`, `X X aX`},
		{`(?P<o><)?\w+(?(o)>)`, `<a> b <c`, `X`, `X X <X`},
		{`a{,2}`, `aaaaa`, `X`, `XXXX`},
		{`a{,}b{}`, `aab{}`, `X`, `X`},
		{`a{x}|{1`, `a{x} {1`, `X`, `X X`},
		{`[]a]+`, `a]b`, `X`, `Xb`},
		{`[^]a]+`, `a]b`, `X`, `a]X`},
		{`[a-z-[]+`, `a-[]`, `X`, `X]`},
		{`[[:alpha:]]`, `a] :] b`, `X`, `X X b`},
		{`[\w.-]+`, `a.b-c é!`, `X`, `X X!`},
		{`[\d-x]`, `1`, `X`, refused},
		{`[z-a]`, `1`, `X`, refused},
		{`(?a)\w+`, `café au_lait`, `X`, `Xé X`},
		{`(?a)[\W\d]+`, `café 12`, `X`, `cafX`},
		{`(?a)\bé|f\b`, `café`, `X`, `caXX`},
		{`(?i)É`, `é`, `X`, `X`},
		{`(?i:a)b`, `Ab AB`, `X`, `X AB`},
		{`(?s:.)(?-i:a)`, "\na", `X`, `X`},
		{`(?x) a \  b [ #] # note`, `a b  a b#`, `X`, `X X`},
		{`a(?i)b`, `ab`, `X`, refused},
		{`a++a`, `aaa`, `X`, `aaa`},
		{`(?:ab)*+c`, `ababc`, `X`, `X`},
		{`(?>a*)b`, `aab`, `X`, `X`},
		{`a**`, `a`, `X`, refused},
		{`*a`, `a`, `X`, refused},
		{`^*`, `a`, `X`, refused},
		{`(?<n>a)`, `a`, `X`, refused},
		{`(?<=-)\d(?!$)`, `node-42`, `X`, `node-X2`},
		{`\_\-\/\ \é`, `_-/ é`, `X`, `X`},
		{`\x41\u00e9\U0001F600\101\0?`, `Aé😀A`, `X`, `X`},
		{`\p{L}`, `a`, `X`, refused},
		{`\e`, `a`, `X`, refused},
		{`(a)\2`, `aa`, `X`, refused},
		{`(a`, `a`, `X`, refused},
		{`a)`, `a`, `X`, refused},
		{`[a`, `a`, `X`, refused},
		{`a(?#note)b`, `ab`, `X`, `X`},
		{`(.)\1`, `abccd`, `\n\t\\\.\0\101`, "ab\n\t\\\\.\u0000Ad"},
		{`é(.)`, `aébéc`, `\1é`, `abécé`},
		{`(a)`, `a`, `\2`, refused},
		{`(a)`, `a`, `\d`, refused},
		{`(a)`, `a`, `\g<x>`, refused},
		{`(a)`, `a`, `\g<1>0`, `a0`},
		{`(a)`, `a`, `\10`, refused},
		{`(a)`, `a`, `\`, refused},
		{`(a)|b`, `ab`, `[\1]`, `[a][]`},
		{`a{2,1}`, `a`, `X`, refused},
		{`\s+`, "a \n b", `_`, `a_b`},
		{`b.`, "\xe9b\xff\xfe", `<\g<0>>`, "\xe9<b\xff>\xfe"},
	} {
		var got string
		re, err := Compile(tc.pattern, 0)
		if err == nil {
			got, _, err = re.Replace(tc.text, tc.template, 0)
		}
		if err != nil {
			got = refused
		}
		if got != tc.want {
			t.Errorf("sub(%q, %q, %q) = %q, %v; want %q", tc.pattern, tc.template, tc.text, got, err, tc.want)
		}
	}
}

func TestAnchoring(t *testing.T) {
	re, err := Compile(`b|bc`, IgnoreCase)
	if err != nil {
		t.Fatal(err)
	}
	for name, tc := range map[string]struct {
		find       func(string) (*Match, error)
		text, want string
	}{
		"search looks anywhere":    {re.Search, "éBc", "B"},
		"match starts at 0":        {re.Match, "bc", "b"},
		"match looks no further":   {re.Match, "abc", ""},
		"full match backtracks":    {re.FullMatch, "bc", "bc"},
		"full match needs the end": {re.FullMatch, "bc\n", ""},
	} {
		got := ""
		m, err := tc.find(tc.text)
		if m != nil {
			got, _ = m.Group(0)
		}
		if err != nil || got != tc.want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, tc.want)
		}
	}
}

func TestRunawayMatchStopsWithoutQuotingTheText(t *testing.T) {
	re, err := compile(`(a|aa|a?)+\1$`, 0, time.Millisecond)
	if err != nil {
		t.Fatal(err)
	}
	_, err = re.Search(strings.Repeat("a", 80) + "secret")
	if err == nil || !strings.Contains(err.Error(), "ran for more than") || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v, want the time limit", err)
	}
}

func TestEscapeMatchesItself(t *testing.T) {
	const text = "a.b c-d_é[x]{1}(?#)\\\n$^|&~"
	re, err := Compile(Escape(text), Verbose)
	if err != nil {
		t.Fatal(err)
	}
	if m, err := re.FullMatch(text); m == nil {
		t.Errorf("%q does not match itself: %v", Escape(text), err)
	}
}
